package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

var blobPart = wire.Part{Kind: wire.Blob}

// body is an encoding that does not mark its own end.
type body interface {
	encode(dst []byte, v reflect.Value) ([]byte, error)
	decode(src []byte, into reflect.Value) error
}

// blob puts a body's length before it.
type blob struct{ body body }

func (b blob) write(dst []byte, v reflect.Value) ([]byte, error) {
	// Most lengths take one byte, so leave room for that and move the body only if it is long.
	start := len(dst)
	dst, err := b.writeBare(append(dst, 0), v)
	if err != nil {
		return nil, err
	}
	var prefix [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(prefix[:], uint64(len(dst)-start-1))
	if n > 1 {
		dst = append(dst, prefix[1:n]...)
		copy(dst[start+n:], dst[start+1:])
	}
	copy(dst[start:], prefix[:n])
	return dst, nil
}

func (b blob) read(src []byte, into reflect.Value) ([]byte, error) {
	content, rest := cutBlob(src)
	return rest, b.readBare(content, into)
}

func (b blob) writeBare(dst []byte, v reflect.Value) ([]byte, error) {
	out, err := b.body.encode(dst, v)
	if err != nil {
		return nil, err
	}
	return out, checkSize(len(out) - len(dst))
}

func (b blob) readBare(src []byte, into reflect.Value) error {
	if err := checkSize(len(src)); err != nil {
		return err
	}
	return b.body.decode(src, into)
}

// cutBlob splits src, which is known to start with a blob, into its content and what follows.
func cutBlob(src []byte) (content, rest []byte) {
	size, n := binary.Uvarint(src)
	end := n + int(size)
	return src[n:end:end], src[end:]
}

func checkSize(size int) error {
	if size > MaxSize {
		return fmt.Errorf("the encoding is over the limit of %d bytes", MaxSize)
	}
	return nil
}

// Bytes returns the codec that writes a string or a byte slice as it is.
func Bytes[T ~string | ~[]byte]() *Codec {
	return newCodec(reflect.TypeFor[T](), description.New("bytes"), blob{raw{}}, blobPart)
}

// raw is the body that holds a string or a byte slice as it is.
type raw struct{}

func (raw) encode(dst []byte, v reflect.Value) ([]byte, error) {
	if v.Kind() == reflect.String {
		return append(dst, v.String()...), nil
	}
	return append(dst, v.Bytes()...), nil
}

func (raw) decode(src []byte, into reflect.Value) error {
	if into.Kind() == reflect.String {
		into.SetString(string(src))
	} else if len(src) > 0 {
		into.SetBytes(bytes.Clone(src))
	}
	return nil
}
