package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/facet/facet/internal/core/mem"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// Packed returns the codec that writes each number of t in little-endian order, with no padding.
func Packed(t reflect.Type) *Codec {
	name := description.New(t.Kind().String())
	size := int(t.Size())
	switch k := t.Kind(); {
	case size == 0:
		return empty(t)
	case t == entityType:
		return Failed(t, errEntity)
	case k == reflect.Struct, k == reflect.Array:
		return compose(t, Packed)
	case k == reflect.Bool:
		c := newCodec(t, name, boolean{}, fixed(1))
		c.Total = true
		return c
	case k == reflect.Complex64, k == reflect.Complex128:
		return number(newCodec(t, name, swapped{size / 2}, fixed(size/2), fixed(size/2)))
	case k == reflect.Int, k == reflect.Uint:
		return failf(t, "%s has no fixed size: use %[1]s32 or %[1]s64", k)
	case isInteger(k), isFloat(k):
		return number(newCodec(t, name, swapped{size}, fixed(size)))
	default:
		return failf(t, "%s is not a fixed-size number, a bool, or an array or struct of them", t)
	}
}

func fixed(size int) wire.Part { return wire.Part{Kind: wire.Fixed, Size: size} }

// number marks a new codec as that of a plain number: it cannot fail, and is flat on a little-endian host.
func number(c *Codec) *Codec {
	c.Total = true
	return c.flatIf(littleEndian)
}

// empty returns the codec of a type that has only one value.
func empty(t reflect.Type) *Codec {
	c := newCodec(t, description.New("empty"), nil).flatIf(true)
	c.Total = true
	return c
}

// flatIf makes a new codec flat if flat is set: one copy of the value's memory then replaces its tree of coders.
func (c *Codec) flatIf(flat bool) *Codec {
	if flat {
		c.Flat = true
		c.coder = memory{}
	}
	return c
}

// memory copies a value whose memory is its encoding.
type memory struct{}

func (memory) write(dst []byte, v reflect.Value) ([]byte, error) {
	return append(dst, mem.ValueBytes(v)...), nil
}

func (memory) read(src []byte, into reflect.Value) ([]byte, error) {
	return src[copy(mem.ValueBytes(into), src):], nil
}

// swapped copies a number on a big-endian host.
type swapped struct{ word int }

func (s swapped) write(dst []byte, v reflect.Value) ([]byte, error) {
	out := append(dst, mem.ValueBytes(v)...) //nolint:gocritic // dst still marks where the number starts
	s.reverse(out[len(dst):])
	return out, nil
}

func (s swapped) read(src []byte, into reflect.Value) ([]byte, error) {
	b := mem.ValueBytes(into)
	n := copy(b, src)
	s.reverse(b)
	return src[n:], nil
}

func (s swapped) reverse(b []byte) {
	for ; len(b) > 0; b = b[s.word:] {
		slices.Reverse(b[:s.word])
	}
}

// boolean is the coder of a bool. It checks the byte and does not just copy it, because a bool that holds 2 is
// neither true nor false.
type boolean struct{}

func (boolean) write(dst []byte, v reflect.Value) ([]byte, error) {
	if v.Bool() {
		return append(dst, 1), nil
	}
	return append(dst, 0), nil
}

func (boolean) read(src []byte, into reflect.Value) ([]byte, error) {
	if src[0] > 1 {
		return nil, fmt.Errorf("%d is not a bool", src[0])
	}
	into.SetBool(src[0] == 1)
	return src[1:], nil
}
