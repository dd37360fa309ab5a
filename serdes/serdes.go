// Package serdes turns component values into bytes and back.
//
// Most components need nothing from it. With no codec named, a type that [Packed] accepts uses
// that, and any other uses [Msgpack]. The other codecs trade precision or generality for bytes;
// give one to a component, or to one of its fields, with schema.Serdes.
//
// A constructor that is given a type or an argument it cannot use still returns a codec. Every
// call of that codec fails, and schema.New refuses it, both with the reason.
//
// Blank fields and fields tagged `msgpack:"-"` are left out by every codec that walks a struct.
// A type of size zero, such as a tag's, takes no bytes under any codec.
//
// A value of variable length, or an array in memory, may take 16 MiB, and under [Msgpack] may nest 100
// deep. Encoding refuses what decoding would.
package serdes

import (
	"fmt"
	"reflect"

	"github.com/facet/facet/internal/schema/codec"
)

type handle = codec.Handle

// Codec encodes and decodes values of type T. It is immutable and safe for concurrent use.
type Codec[T any] struct {
	handle
	spare *codec.Scratch[T]
}

// AnyCodec is a [Codec] of any type.
type AnyCodec interface{ codec.Sealed }

func wrap[T any](c *codec.Codec) Codec[T] {
	return Codec[T]{codec.Wrap(c), new(codec.Scratch[T])}
}

// Append appends the encoding of v to dst. Equal values give equal bytes. After an error, which
// names the field at fault, dst comes back at its old length.
func (c Codec[T]) Append(dst []byte, v T) ([]byte, error) {
	inner, err := codec.Unwrap(c.handle)
	if err == nil {
		p := c.spare.Get()
		defer c.spare.Put(p)
		*p = v
		dst, err = inner.AppendBare(dst, reflect.ValueOf(p).Elem())
	}
	if err != nil {
		return dst, fmt.Errorf("serdes: encoding %s: %w", reflect.TypeFor[T](), err)
	}
	return dst, nil
}

// Decode returns the value in src, which must hold exactly one. It is safe on untrusted bytes,
// and does not retain them. With an error it returns the zero value.
func (c Codec[T]) Decode(src []byte) (T, error) {
	inner, err := codec.Unwrap(c.handle)
	if err == nil {
		p := c.spare.Get()
		defer c.spare.Put(p)
		if err = inner.DecodeBare(src, reflect.ValueOf(p).Elem()); err == nil {
			return *p, nil
		}
	}
	var zero T
	return zero, fmt.Errorf("serdes: decoding %s: %w", reflect.TypeFor[T](), err)
}

// AnyPreprocessor is what [Preprocess] returns.
type AnyPreprocessor interface{ codec.SealedPreprocessor }

// Preprocess returns a preprocessor: before converts a component's value to the U that its codec
// encodes, and after converts it back on the other end. Use it for a type that cannot be sent as
// it is. An error or a panic in either function costs only that value.
//
// Replicators on different goroutines may call the functions at once.
func Preprocess[T, U any](before func(T) (U, error), after func(U) (T, error)) AnyPreprocessor {
	return codec.Preprocess(before, after)
}
