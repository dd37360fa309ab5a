package codec

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
)

// Func returns the codec that calls encode and decode. A size of 0 means that it varies.
func Func[T any](name string, size int, encode func([]byte, T) ([]byte, error), decode func([]byte) (T, error)) *Codec {
	t := reflect.TypeFor[T]()
	switch {
	case name == "":
		return failf(t, "a Func codec needs a name")
	case encode == nil || decode == nil:
		return failf(t, "codec %q lacks a function", name)
	case size < 0 || size > MaxSize:
		return failf(t, "codec %q has size %d, outside 0 to %d", name, size, MaxSize)
	case t.Size() == 0:
		return empty(t)
	}
	f := &function[T]{name: name, size: size, marshal: encode, unmarshal: decode, aliases: !selfContained(t)}
	described := description.New("func", description.New(name), description.Int(size), Describe(t))
	if size == 0 {
		return newCodec(t, described, blob{f}, blobPart)
	}
	return newCodec(t, described, f, fixed(size))
}

// function is a body, and also a coder when its size is fixed.
type function[T any] struct {
	name      string
	size      int
	marshal   func([]byte, T) ([]byte, error)
	unmarshal func([]byte) (T, error)
	aliases   bool // a T could point into the bytes it was read from
}

func (f *function[T]) encode(dst []byte, v reflect.Value) (_ []byte, err error) {
	defer f.sign(&err)
	defer catch(&err)
	// The function gets only the spare capacity, so it cannot spoil the values before it, even by
	// returning a slice of its own.
	out, err := f.marshal(dst[len(dst):], *pointerTo[T](v))
	if err != nil {
		return nil, err
	}
	if f.size != 0 && len(out) != f.size {
		return nil, fmt.Errorf("wrote %d bytes, not its size of %d", len(out), f.size)
	}
	return append(dst, out...), nil
}

func (f *function[T]) decode(src []byte, into reflect.Value) (err error) {
	defer f.sign(&err)
	defer catch(&err)
	if f.aliases {
		src = bytes.Clone(src)
	}
	*pointerTo[T](into), err = f.unmarshal(src)
	return err
}

// sign adds the codec's name to an error, when deferred.
func (f *function[T]) sign(err *error) {
	if *err != nil {
		*err = fmt.Errorf("codec %q: %w", f.name, *err)
	}
}

func (f *function[T]) write(dst []byte, v reflect.Value) ([]byte, error) { return f.encode(dst, v) }

func (f *function[T]) read(src []byte, into reflect.Value) ([]byte, error) {
	return src[f.size:], f.decode(src[:f.size:f.size], into)
}

// pointerTo returns the address of v, which is a T.
func pointerTo[T any](v reflect.Value) *T {
	p, _ := reflect.TypeAssert[*T](v.Addr())
	return p
}
