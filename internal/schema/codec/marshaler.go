package codec

import (
	"bytes"
	"encoding"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"
)

// marshaler is one way for a type to marshal itself: a pair of methods, and what they put on the wire.
type marshaler struct {
	name   string // in the handshake
	writer *writer
	reader *reader
}

// writer is a method that marshals, and reader one that unmarshals. Their functions take a pointer
// to the value.
type (
	writer struct {
		method
		write func(e *msgpack.Encoder, pointer reflect.Value) error
	}
	reader struct {
		method
		// read gets bytes that have passed the guard, and may keep them.
		read func(src []byte, pointer reflect.Value) error
	}
)

// nameCustom names the marshalers whose methods write msgpack themselves.
const nameCustom = "custom"

var (
	// marshalers are in order of preference. The library would also write with one kind of method
	// and read with another, which cannot work.
	marshalers = []*marshaler{
		timeMarshaler,
		{nameCustom, writeStream, readStream},
		{nameCustom, writeMsgpack, readMsgpack},
		{"binary", writeBinary, readBinary},
		{"text", writeText, readText},
	}
	// mixedMarshalers pair one of msgpack's two interfaces with the other, as both hold msgpack.
	mixedMarshalers = []*marshaler{
		{nameCustom, writeStream, readMsgpack},
		{nameCustom, writeMsgpack, readStream},
	}
)

var (
	writeStream = newWriter("EncodeMsgpack", func(e *msgpack.Encoder, m msgpack.CustomEncoder) error {
		// The method gets an encoder of its own, as it may change the options.
		return m.EncodeMsgpack(msgpack.NewEncoder(e.Writer()).SetSortMapKeys(true))
	})
	readStream = newReader("DecodeMsgpack", func(src []byte, m msgpack.CustomDecoder) error {
		return m.DecodeMsgpack(newDecoder(src))
	})

	writeMsgpack = newWriter("MarshalMsgpack", marshalMsgpack)
	readMsgpack  = newReader("UnmarshalMsgpack", unmarshalMsgpack)

	writeBinary = newWriter("MarshalBinary", func(e *msgpack.Encoder, m encoding.BinaryMarshaler) error {
		b, err := m.MarshalBinary()
		if err != nil {
			return err
		}
		return encodeBytes(e, b)
	})
	readBinary = newReader("UnmarshalBinary", func(src []byte, m encoding.BinaryUnmarshaler) error {
		return withContent(src, classBytes, m.UnmarshalBinary)
	})

	writeText = newWriter("MarshalText", func(e *msgpack.Encoder, m encoding.TextMarshaler) error {
		b, err := m.MarshalText()
		if err != nil {
			return err
		}
		return e.EncodeString(string(b))
	})
	readText = newReader("UnmarshalText", func(src []byte, m encoding.TextUnmarshaler) error {
		return withContent(src, classString, m.UnmarshalText)
	})
)

func newWriter[M any](name string, write func(*msgpack.Encoder, M) error) *writer {
	return &writer{method{name, reflect.TypeFor[M]()}, func(e *msgpack.Encoder, pointer reflect.Value) error {
		m, _ := reflect.TypeAssert[M](pointer)
		return write(e, m)
	}}
}

func newReader[M any](name string, read func([]byte, M) error) *reader {
	return &reader{method{name, reflect.TypeFor[M]()}, func(src []byte, pointer reflect.Value) error {
		m, _ := reflect.TypeAssert[M](pointer)
		return read(src, m)
	}}
}

// marshalMsgpack writes what the method returns. For a type given to msgpack.RegisterExt that is
// the content of an extension, and only the library knows its header. A game may register the type
// after its schema is made, so the library is asked here, about whatever is no plain value.
func marshalMsgpack(e *msgpack.Encoder, m msgpack.Marshaler) error {
	b, err := m.MarshalMsgpack()
	if err != nil {
		return err
	}
	if guard(b, MaxDepth) != nil || isExtension(b) {
		if framed, err := msgpack.Marshal(m); err == nil && isExtension(framed) && bytes.HasSuffix(framed, b) {
			b = framed
		}
	}
	_, err = e.Writer().Write(b)
	return err
}

// unmarshalMsgpack leaves an extension to the library, which takes the header off a registered one.
func unmarshalMsgpack(src []byte, m msgpack.Unmarshaler) error {
	if isExtension(src) {
		return newDecoder(src).Decode(m)
	}
	return m.UnmarshalMsgpack(src)
}

func isExtension(src []byte) bool {
	tok, _, err := nextToken(src)
	return err == nil && tok.class == classExtension
}

// newDecoder returns a fresh decoder of src. Decoders are not pooled, since one keeps the largest buffer that it
// ever needed.
func newDecoder(src []byte) *msgpack.Decoder { return msgpack.NewDecoder(bytes.NewReader(src)) }

// withContent passes the content of the token at the start of src to use, if the token is of the wanted class.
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
