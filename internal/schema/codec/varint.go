package codec

import (
	"encoding/binary"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// intPart is the layout of one varint.
var intPart = wire.Part{Kind: wire.Int}

// Varint returns the codec that writes each integer in t's structs and arrays as a varint, and
// everything else by its default. Integers in slices and maps are short by default.
func Varint(t reflect.Type) *Codec {
	if !holds(t, isInteger) {
		return failf(t, "%s has no integer to write as a varint", t)
	}
	return varints(t)
}

func varints(t reflect.Type) *Codec {
	switch k := t.Kind(); {
	case t == entityType || t.Size() == 0 || !holds(t, isInteger):
		return Default(t)
	case isInteger(k):
		return newCodec(t, description.New("varint", description.New(k.String())), varint{}, intPart)
	case k == reflect.Struct, k == reflect.Array:
		return compose(t, varints)
	default:
		return Default(t)
	}
}

// varint writes an unsigned number as the int64 with the same bits, so that deltas treat all alike.
type varint struct{}

func (varint) write(dst []byte, v reflect.Value) ([]byte, error) {
	if v.CanInt() {
		return binary.AppendVarint(dst, v.Int()), nil
	}
	return binary.AppendVarint(dst, int64(v.Uint())), nil
}

func (varint) read(src []byte, into reflect.Value) ([]byte, error) {
	n, size := binary.Varint(src)
	if into.CanInt() {
		return src[size:], setInt(into, n)
	}
	return src[size:], setUint(into, uint64(n))
}
