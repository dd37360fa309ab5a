package codec

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"time"

	"github.com/vmihailenco/msgpack/v5"
)

// marshaler is one way for a type to marshal itself. Its functions take a pointer to the value.
type marshaler struct {
	name    string
	accepts func(pointer reflect.Type) bool
	encode  func(e *msgpack.Encoder, pointer reflect.Value) error
	// decode gets one whole msgpack value that has passed the guard, and may keep it.
	decode func(src []byte, pointer reflect.Value) error
}

type (
	streamer interface {
		msgpack.CustomEncoder
		msgpack.CustomDecoder
	}
	msgpackMarshaler interface {
		msgpack.Marshaler
		msgpack.Unmarshaler
	}
	binaryMarshaler interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	textMarshaler interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}
)

// marshalers are in order of preference. Each needs both of its methods: msgpack itself would
// write with one kind and read with another.
var marshalers = []*marshaler{
	newMarshaler("time",
		func(e *msgpack.Encoder, t *time.Time) error { return e.EncodeTime(*t) },
		decodeTime),
	newMarshaler("custom",
		func(e *msgpack.Encoder, m streamer) error {
			// The method gets an encoder of its own, as it may change the options.
			return m.EncodeMsgpack(msgpack.NewEncoder(e.Writer()).SetSortMapKeys(true))
		},
		func(src []byte, m streamer) error { return m.DecodeMsgpack(newDecoder(src)) }),
	newMarshaler("custom",
		func(e *msgpack.Encoder, m msgpackMarshaler) error {
			b, err := m.MarshalMsgpack()
			if err == nil {
				_, err = e.Writer().Write(b)
			}
			return err
		},
		func(src []byte, m msgpackMarshaler) error { return m.UnmarshalMsgpack(src) }),
	newMarshaler("binary",
		func(e *msgpack.Encoder, m binaryMarshaler) error {
			b, err := m.MarshalBinary()
			if err != nil {
				return err
			}
			return encodeBytes(e, b)
		},
		func(src []byte, m binaryMarshaler) error { return withContent(src, classBytes, m.UnmarshalBinary) }),
	newMarshaler("text",
		func(e *msgpack.Encoder, m textMarshaler) error {
			b, err := m.MarshalText()
			if err != nil {
				return err
			}
			return e.EncodeString(string(b))
		},
		func(src []byte, m textMarshaler) error { return withContent(src, classString, m.UnmarshalText) }),
}

func newMarshaler[M any](name string, encode func(*msgpack.Encoder, M) error, decode func([]byte, M) error) *marshaler {
	return &marshaler{
		name:    name,
		accepts: func(pointer reflect.Type) bool { return pointer.AssignableTo(reflect.TypeFor[M]()) },
		encode: func(e *msgpack.Encoder, pointer reflect.Value) error {
			m, _ := reflect.TypeAssert[M](pointer)
			return encode(e, m)
		},
		decode: func(src []byte, pointer reflect.Value) error {
			m, _ := reflect.TypeAssert[M](pointer)
			return decode(src, m)
		},
	}
}

// marshalerOf returns how t marshals itself, or nil if it does not.
func marshalerOf(t reflect.Type) *marshaler {
	for _, m := range marshalers {
		if m.accepts(reflect.PointerTo(t)) && !m.promoted(t) {
			return m
		}
	}
	return nil
}

// promoted reports whether t may have its methods from an embedded field that is not all of it,
// as struct{ time.Time; N int } does. They would drop the other fields.
func (m *marshaler) promoted(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for i := range t.NumField() {
		f := t.Field(i)
		if !f.Anonymous {
			continue
		}
		// An embedded pointer is nil in the value that is read into, so its methods cannot be called.
		if m.accepts(f.Type) || m.accepts(reflect.PointerTo(f.Type)) && (t.NumField() > 1 || m.promoted(f.Type)) {
			return true
		}
	}
	return false
}

// newDecoder never reuses a decoder, which would keep the largest buffer that it ever needed.
func newDecoder(src []byte) *msgpack.Decoder { return msgpack.NewDecoder(bytes.NewReader(src)) }

// decodeTime takes only the timestamp extension. The library would also take an array, a string
// or extension 13, and what is accepted once must be accepted for good.
func decodeTime(src []byte, t *time.Time) error {
	return withContent(src, classExtension, func(content []byte) (err error) {
		if kind := int8(content[0]); kind != -1 {
			return fmt.Errorf("found extension %d in place of a time", kind)
		}
		*t, err = newDecoder(src).DecodeTime()
		return err
	})
}

func withContent(src []byte, want class, use func([]byte) error) error {
	tok, _, err := nextToken(src)
	if err != nil {
		return err
	}
	if tok.class != want {
		return tok.unexpected(want.String())
	}
	return use(tok.content)
}

// encodeBytes writes a nil slice as an empty one, unlike the encoder's own method.
func encodeBytes(e *msgpack.Encoder, b []byte) error {
	if b == nil {
		b = []byte{}
	}
	return e.EncodeBytes(b)
}
