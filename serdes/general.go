package serdes

import (
	"reflect"

	"github.com/facet/facet/internal/schema/codec"
)

// Packed returns the fastest codec: each number in turn, little-endian, with no padding. T is a
// number of fixed size (so not int or uint), a bool, or an array or struct of them. It does not
// allocate.
func Packed[T any]() Codec[T] { return wrap[T](codec.Packed(reflect.TypeFor[T]())) }

// Msgpack returns the codec that writes T as one MessagePack value. It takes numbers, strings,
// slices, arrays, maps, pointers, structs with exported fields, time.Time, and types that marshal
// themselves: with both halves of msgpack's own interfaces, or of package encoding's binary or
// text ones. Such methods must give equal bytes for equal values, but for the order of the maps
// that msgpack writes for them. docs/guide/codecs.md says which methods and tags count.
//
// A struct is written as an array of its fields, and a map in sorted order. A time keeps its
// instant and arrives in the local zone, except that a map's key in UTC stays so. Decoding takes
// memory only in proportion to its input, and refuses an integer that does not fit its field.
//
// Unlike the default codec, Msgpack also accepts the type any. What it holds arrives as a bool,
// int64, float32, float64, string, []byte, time.Time, []any or map[string]any, or as a uint64 if
// it is too large for an int64. A struct or a pointer inside it is an error.
func Msgpack[T any]() Codec[T] { return wrap[T](codec.Msgpack(reflect.TypeFor[T]())) }

// Func returns a codec made of two functions. The handshake compares its name and size, so change
// the name when the bytes change.
//
// A size of 0 means that it varies; any other is checked on each write. The encode function
// appends to dst, and must give equal bytes for equal values. The decode function gets exactly one
// value's bytes, which come from the peer, and must not change them. An error or a panic in either
// costs only that value. Replicators on different goroutines may call them at once.
func Func[T any](name string, size int, encode func(dst []byte, v T) ([]byte, error), decode func(src []byte) (T, error)) Codec[T] {
	return wrap[T](codec.Func(name, size, encode, decode))
}

// Bytes returns the codec that writes a string or a byte slice as it is. An empty slice arrives nil.
func Bytes[T ~string | ~[]byte]() Codec[T] { return wrap[T](codec.Bytes[T]()) }
