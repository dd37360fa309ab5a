package codec

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/wire"
)

type (
	vec  struct{ X, Y, Z float32 }
	quat struct{ X, Y, Z, W float64 }
	unit struct {
		Alive bool
		HP    uint16
		Pos   vec
	}
	hero struct {
		Name  string
		Level int
		Pos   vec
		Items map[string]uint8
	}
)

func of[T any]() reflect.Type { return reflect.TypeFor[T]() }

func encode[T any](c *Codec, v T) ([]byte, error) { return c.Append(nil, reflect.ValueOf(&v).Elem()) }

func decode[T any](c *Codec, src []byte) (v T, err error) {
	err = c.Decode(src, reflect.ValueOf(&v).Elem())
	return v, err
}

func roundTrip[T any](t *testing.T, c *Codec, v T) T {
	t.Helper()
	data, err := encode(c, v)
	require.NoError(t, err)
	require.Equal(t, len(data), c.Layout.Length(data), "the layout describes the bytes")
	got, err := decode[T](c, data)
	require.NoError(t, err)
	return got
}

func unhex(t testing.TB, s string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	require.NoError(t, err)
	return b
}

func reversed(size int) *Codec {
	flip := func(s string) string { return string([]byte{s[1], s[0]}) }
	return Func("reversed", size,
		func(dst []byte, s string) ([]byte, error) { return append(dst, flip(s)...), nil },
		func(src []byte) (string, error) { return flip(string(src)), nil })
}

type golden struct {
	codec              *Codec
	value              any
	bytes, description string
}

// goldens are the examples of docs/wire-values.md. A change here is a change of protocol.
func goldens() []golden {
	type pair struct {
		On bool
		N  uint16
	}
	type item struct {
		Name  string
		Count int
	}
	type xy struct{ X, Y float32 }
	selected, _ := Msgpack(of[item]()).Select(0b10)
	return []golden{
		{Default(of[pair]()), pair{true, 0x0102}, "01 0201", "struct(On(bool), N(uint16))"},
		{Default(of[[2]float32]()), [2]float32{1, -2}, "0000803f 000000c0", "array(2, float32)"},
		{Default(of[struct{}]()), struct{}{}, "", "empty"},
		{Default(of[item]()), item{"ax", 300}, "07 92 a26178 cd012c", "msgpack(struct(Name(string), Count(int)))"},
		{Default(of[map[int]bool]()), map[int]bool{2: true, 1: false}, "05 82 01c2 02c3", "msgpack(map(int, bool))"},
		{Default(of[time.Time]()), time.Unix(1, 0), "06 d6ff00000001", "msgpack(time)"},
		{Fieldwise(of[item](), nil, nil), item{"ax", 300}, "03 a26178 03 cd012c", "struct(Name(msgpack(string)), Count(msgpack(int)))"},
		{selected, item{Count: 300}, "03 cd012c", "struct(_, Count(msgpack(int)))"},
		{Quantized(of[xy](), 0.5), xy{1.5, -50}, "06 c701", "struct(X(quantized(float32, 0.5)), Y(quantized(float32, 0.5)))"},
		{Quantized(of[[]float64](), 0.5), []float64{1.5, -1}, "03 92 03 fe", "msgpack(slice(quantized(float64, 0.5)))"},
		{Varint(of[uint32]()), uint32(300), "d804", "varint(uint32)"},
		{Bounded(of[[3]int8](), -4, 3, 3), [3]int8{-4, 1, 3}, "e801", "bounded(-4, 3, 3, array(3, int8))"},
		{Bounded(of[float32](), 0, 1, 8), float32(0.2), "33", "bounded(0, 1, 8, float32)"},
		{Quaternion(of[[4]float32](), 10), [4]float32{0, 0, 0, 1}, "fff7df7f", "quaternion(10, array(4, float32))"},
		{Bytes[string](), "hi", "02 6869", "bytes"},
		{Names([]string{"idle", "run"}), "run", "04 00", "names(idle, run)"},
		{Names([]string{"idle", "run"}), "fly", "00 03 666c79", "names(idle, run)"},
		{reversed(2), "ab", "6261", "func(reversed, 2, string)"},
		{reversed(0), "ab", "02 6261", "func(reversed, 0, string)"},
	}
}

func TestGoldenBytes(t *testing.T) {
	for _, g := range goldens() {
		t.Run(g.description, func(t *testing.T) {
			assert.Equal(t, g.description, g.codec.Description.String())
			v := reflect.New(g.codec.Type).Elem()
			v.Set(reflect.ValueOf(g.value))
			data, err := g.codec.Append([]byte{0xee}, v)
			require.NoError(t, err)
			require.Equal(t, unhex(t, "ee"+g.bytes), data)

			data = data[1:]
			v.SetZero()
			require.NoError(t, g.codec.Decode(data, v))
			assert.Equal(t, g.value, v.Interface())

			for n := range len(data) {
				require.ErrorIs(t, g.codec.Decode(data[:n], v), errFraming)
			}
			require.ErrorIs(t, g.codec.Decode(append(data, 0), v), errFraming)
		})
	}
}

// FuzzDecode checks that no codec panics, and that each can write whatever it has read.
func FuzzDecode(f *testing.F) {
	all := goldens()
	for i, g := range all {
		f.Add(uint8(i), unhex(f, g.bytes))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		c := all[int(which)%len(all)].codec
		v := reflect.New(c.Type).Elem()
		if c.Decode(data, v) != nil || strings.HasPrefix(c.Description.Name, "func") {
			return
		}
		again, err := c.Append(nil, v)
		require.NoError(t, err)
		require.Equal(t, len(again), c.Layout.Length(again))
	})
}

func TestBadArgumentsGiveACodecThatFails(t *testing.T) {
	write := func(dst []byte, _ int) ([]byte, error) { return dst, nil }
	read := func([]byte) (int, error) { return 0, nil }
	for want, c := range map[string]*Codec{
		"int has no fixed size":     Packed(of[int]()),
		"field Name: string is not": Packed(of[hero]()),
		"over the limit":            Packed(of[[MaxSize + 1]byte]()),
		"the step 0":                Quantized(of[vec](), 0),
		"the step NaN":              Quantized(of[vec](), math.NaN()),
		"the step +Inf":             Quantized(of[vec](), math.Inf(1)),
		"no float":                  Quantized(of[int](), 1),
		"collide":                   Quantized(of[map[float32]float32](), 1),
		"no integer":                Varint(of[vec]()),
		"not a finite range":        Bounded(of[vec](), 1, 1, 8),
		"not 33":                    Bounded(of[vec](), 0, 1, 33),
		"do not fit 8 bits":         Bounded(of[int](), 0, 256, 8),
		"are whole":                 Bounded(of[int](), 0, 1.5, 8),
		"out of range for uint8":    Bounded(of[uint8](), -1, 1, 8),
		"out of range for float32":  Bounded(of[vec](), 0, 1e39, 8),
		"field Alive: bool is not":  Bounded(of[unit](), 0, 1, 8),
		"has 3":                     Quaternion(of[vec](), 10),
		"int32 is not a float":      Quaternion(of[[4]int32](), 10),
		"not 21":                    Quaternion(of[quat](), 21),
		"not 0":                     Names[string](nil),
		"listed twice":              Names([]string{"a", "a"}),
		"needs a name":              Func("", 0, write, read),
		"lacks a function":          Func("f", 0, write, nil),
		"has size -1":               Func("f", -1, write, read),
	} {
		require.ErrorContains(t, c.Err(), want)
		out, err := c.Append([]byte{1}, reflect.Value{})
		require.ErrorIs(t, err, c.Err())
		assert.Equal(t, []byte{1}, out)
		require.ErrorIs(t, c.Decode(nil, reflect.Value{}), c.Err())
	}
}

func TestFuncFaultsBecomeErrors(t *testing.T) {
	_, err := encode(reversed(3), "ab")
	require.ErrorContains(t, err, `codec "reversed": wrote 2 bytes, not its size of 3`)
	_, err = encode(reversed(0), "")
	require.ErrorContains(t, err, `codec "reversed": panic`)
	_, err = decode[string](reversed(0), []byte{0})
	require.ErrorContains(t, err, `codec "reversed": panic`)
}

func TestFuncCannotSpoilOrKeepTheBuffer(t *testing.T) {
	c := Func("careless", 0,
		func(_, v []byte) ([]byte, error) { return v, nil },
		func(src []byte) ([]byte, error) { return src, nil })
	v := []byte{7}
	out, err := c.Append([]byte{1, 2}, reflect.ValueOf(&v).Elem())
	require.NoError(t, err)
	require.Equal(t, []byte{1, 2, 1, 7}, out)

	got, err := decode[[]byte](c, out[2:])
	require.NoError(t, err)
	clear(out)
	assert.Equal(t, v, got)
}

func TestBlobLengths(t *testing.T) {
	for _, n := range []int{0, 1, 127, 128, 16383, 16384} {
		s := strings.Repeat("abc", n)[:n]
		assert.Equal(t, s, roundTrip(t, Bytes[string](), s))
	}
	_, err := encode(Bytes[[]byte](), make([]byte, MaxSize+1))
	require.ErrorContains(t, err, "over the limit")
}

func TestPreprocessor(t *testing.T) {
	errNegative := errors.New("negative")
	p := Preprocess(
		func(n int) (uint8, error) {
			if n < 0 {
				return 0, fmt.Errorf("%d: %w", n, errNegative)
			}
			return uint8(100 / n), nil
		},
		func(n uint8) (int, error) { return 100 / int(n), nil })
	c := p.Around(Packed(p.To))
	assert.Equal(t, wire.Layout{fixed(1)}, c.Layout)
	assert.False(t, c.Flat || c.Total)
	assert.Equal(t, 4, roundTrip(t, c, 4))

	_, err := encode(c, -1)
	require.ErrorIs(t, err, errNegative)
	_, err = encode(c, 0)
	require.ErrorContains(t, err, "preprocessor: panic")
	_, err = decode[int](c, []byte{0})
	require.ErrorContains(t, err, "preprocessor: panic")
}

func TestNumericCodecsDoNotAllocate(t *testing.T) {
	for _, c := range []*Codec{
		Packed(of[vec]()), Packed(of[unit]()), Quantized(of[unit](), 0.01),
		Varint(of[unit]()), Bounded(of[vec](), -1, 1, 10), Quaternion(of[quat](), 10),
	} {
		v := reflect.New(c.Type).Elem()
		if c.Type == of[quat]() {
			v.Field(3).SetFloat(1)
		}
		var err error
		buf := make([]byte, 0, 64)
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			if buf, err = c.Append(buf[:0], v); err == nil {
				err = c.Decode(buf, v)
			}
		}), c.Description.String())
		require.NoError(t, err)
	}
}
