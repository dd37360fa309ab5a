package codec

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

type selfMarshaling struct{ N int32 }

func (selfMarshaling) MarshalText() ([]byte, error) { return nil, nil }
func (*selfMarshaling) UnmarshalText([]byte) error  { return nil }

func TestOnlyPlainValuesWithBuiltInCodecsAreDetachable(t *testing.T) {
	same := func(n int32) (int32, error) { return n, nil }
	number := Default(reflect.TypeFor[int32]())
	for _, c := range []*Codec{number, Bytes[string](), Names([]string{"a"}), Default(reflect.TypeFor[struct{ Name string }]())} {
		assert.True(t, c.Detachable(), c.Description)
	}
	for _, c := range []*Codec{
		Bytes[[]byte](), Default(reflect.TypeFor[map[string]int32]()), Default(reflect.TypeFor[struct{ Next *int32 }]()),
		Msgpack(reflect.TypeFor[struct{ Parts [2]selfMarshaling }]()), Preprocess(same, same).Around(number),
		Func("own", 0, func(dst []byte, _ int32) ([]byte, error) { return dst, nil }, func([]byte) (int32, error) { return 0, nil }),
	} {
		assert.False(t, c.Detachable(), c.Description)
	}
}
