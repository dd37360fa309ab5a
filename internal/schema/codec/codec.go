// Package codec turns values into bytes and back, by reflection.
//
// A codec is a tree that mirrors its type: records and arrays over leaves that each write one
// number or one blob. It knows how its output is cut up, so that frames can be checked and deltas
// made without running it, and it describes itself for the handshake.
//
// Constructors return no error. They return a codec that holds one, so that a codec can be
// declared in a var block and refused later, with its component's name.
package codec

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// MaxSize is the most bytes in one blob, and in the memory of one array.
const MaxSize = 16 << 20

var errFraming = errors.New("the bytes are not exactly one value")

// Codec encodes the values of one type. It is immutable and safe for concurrent use.
type Codec struct {
	Type        reflect.Type
	Layout      wire.Layout      // how the encoding is cut up
	Flat        bool             // the encoding is exactly the value's memory, and any bytes are valid
	Total       bool             // Append cannot fail and calls no user code
	Description description.Term // the encoding, as the handshake describes it

	err     error
	coder   coder
	size    int     // Layout.Size()
	rule    rule    // encodes one field of a struct on its own; nil if the codec is opaque
	members []field // a record's fields

	preprocessor *Preprocessor // nil unless the codec is that one's, around inner
	inner        *Codec
}

// coder is one node of a codec's tree. Values are addressable.
type coder interface {
	// write may return any slice with an error.
	write(dst []byte, v reflect.Value) ([]byte, error)
	// read takes one value from the front of src, which is known to fit the node's layout.
	read(src []byte, into reflect.Value) (rest []byte, err error)
}

// rule gives the codec for a type that is part of a larger one.
type rule func(t reflect.Type) *Codec

func newCodec(t reflect.Type, described description.Term, c coder, layout ...wire.Part) *Codec {
	return &Codec{Type: t, Layout: layout, Description: described, coder: c, size: wire.Layout(layout).Size()}
}

// Failed returns a codec for t whose every call returns err.
func Failed(t reflect.Type, err error) *Codec { return &Codec{Type: t, err: err} }

func failf(t reflect.Type, format string, args ...any) *Codec {
	return Failed(t, fmt.Errorf(format, args...))
}

// Err returns why the codec could not be made, or nil.
func (c *Codec) Err() error { return c.err }

// Size returns the bytes of every encoding, or -1 if that varies.
func (c *Codec) Size() int { return c.size }

// Append appends the addressable v in the self-delimiting form that Layout gives. After an error
// dst comes back at its old length.
func (c *Codec) Append(dst []byte, v reflect.Value) ([]byte, error) {
	if c.err != nil {
		return dst, c.err
	}
	out, err := c.coder.write(dst, v)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// Decode reads src, which is exactly one value. The target is addressable, and zero wherever this
// codec writes; after an error it may hold part of the value. Decode does not retain src.
func (c *Codec) Decode(src []byte, into reflect.Value) error {
	if c.err != nil {
		return c.err
	}
	if c.size != len(src) && c.Layout.Length(src) != len(src) {
		return errFraming
	}
	_, err := c.coder.read(src, into)
	return err
}

// bareCoder is a coder that writes a lone blob, and can leave out its length.
type bareCoder interface {
	writeBare(dst []byte, v reflect.Value) ([]byte, error)
	readBare(src []byte, into reflect.Value) error
}

// AppendBare is Append, less the length prefix of a codec that writes a lone blob.
func (c *Codec) AppendBare(dst []byte, v reflect.Value) ([]byte, error) {
	b, ok := c.coder.(bareCoder)
	if !ok {
		return c.Append(dst, v)
	}
	out, err := b.writeBare(dst, v)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// DecodeBare reads what AppendBare wrote.
func (c *Codec) DecodeBare(src []byte, into reflect.Value) error {
	if b, ok := c.coder.(bareCoder); ok {
		return b.readBare(src, into)
	}
	return c.Decode(src, into)
}

// Default returns the codec for a type that was given none: Packed where that accepts the type,
// and otherwise msgpack, less the interfaces, whose values would change type on the way.
func Default(t reflect.Type) *Codec {
	if c := Packed(t); c.err == nil {
		return c
	}
	return dialect{}.codec(t)
}
