package serdes

import (
	"reflect"

	"github.com/facet/facet/internal/schema/codec"
)

// Quantized returns the codec that rounds each float in T to the nearest multiple of step, and
// writes the multiple as a varint. The rest of T is written as by default. It suits schema.Diff,
// which then sends only the difference in steps, so error never accumulates.
//
// NaN, an infinity, or a value over 2^53 steps from zero is an error. For a T of numbers, bools,
// arrays and structs it does not allocate.
func Quantized[T any](step float64) Codec[T] {
	return wrap[T](codec.Quantized(reflect.TypeFor[T](), step))
}

// Bounded returns the codec that writes each number in T in the given number of bits, 1 to 32,
// with no gaps between them. T is a number, or an array or struct of numbers.
//
// A float is rounded to the nearest of 2^bits evenly spaced values, of which lo and hi are two.
// An integer is exact, so the whole numbers from lo to hi must fit the bits. NaN or a value
// outside the range is an error.
//
// The middle of the range is not one of those values. From -1 to 1, zero arrives as a small
// positive number, which turns an untouched stick into a drift: use [Centered] there.
func Bounded[T any](lo, hi float64, bits int) Codec[T] {
	return wrap[T](codec.Bounded(reflect.TypeFor[T](), lo, hi, bits))
}

// Centered is [Bounded] from -limit to limit, for a stick, a velocity or anything else that rests
// at zero. A float is rounded to the nearest of 2^bits - 1 evenly spaced values, so -limit, 0 and
// limit arrive exactly. It takes 2 to 32 bits.
func Centered[T any](limit float64, bits int) Codec[T] {
	return wrap[T](codec.Centered(reflect.TypeFor[T](), limit, bits))
}

// Quaternion returns the codec for a rotation held as four floats, in any order, in arrays or
// structs. It writes the three smallest in the given number of bits each, 4 to 20, and two bits
// more: 10 bits make four bytes, and are right to within 0.3 degrees.
//
// The value may arrive negated, which is the same rotation. NaN, or a length more than 1% from 1,
// is an error; that includes the zero value.
func Quaternion[T any](bits int) Codec[T] {
	return wrap[T](codec.Quaternion(reflect.TypeFor[T](), bits))
}

// Varint returns the codec that writes each integer in T in as few bytes as it needs: one from
// -64 to 63. The rest of T is written as by default. With schema.Diff only the difference is sent.
func Varint[T any]() Codec[T] { return wrap[T](codec.Varint(reflect.TypeFor[T]())) }

// Names returns the codec for a string that is usually one of a fixed list. A listed name travels
// as its index, in two bytes for the first 63, and any other is spelled out. The handshake
// compares the list, and its order.
// It may hold 16,384 names.
func Names[T ~string](names ...T) Codec[T] { return wrap[T](codec.Names(names)) }
