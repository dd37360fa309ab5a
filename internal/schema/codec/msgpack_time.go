package codec

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const timeExtension = 0xff // -1

var (
	timeMarshaler = &marshaler{"time", newWriter("", encodeTime), newReader("", decodeTime)}
	// timeKeyMarshaler is for a map's keys, which == compares with their zones. It keeps UTC apart from
	// the local zone by a timestamp with a 16-bit length, which any reader takes and no other time has.
	timeKeyMarshaler = &marshaler{"time", newWriter("", encodeTimeKey), newReader("", decodeTimeKey)}
)

func encodeTime(e *msgpack.Encoder, t *time.Time) error { return e.EncodeTime(*t) }

// decodeTime takes only the timestamp extension. The library would also take an array, a string
// or extension 13, and what is accepted once must be accepted for good.
func decodeTime(src []byte, t *time.Time) error {
	return withContent(src, classExtension, func(content []byte) (err error) {
		if content[0] != timeExtension {
			return fmt.Errorf("found extension %d in place of a time", int8(content[0]))
		}
		*t, err = newDecoder(src).DecodeTime()
		return err
	})
}

func encodeTimeKey(e *msgpack.Encoder, t *time.Time) error {
	if t.Location() != time.UTC || t.IsZero() { // the zero time is always read as UTC
		return encodeTime(e, t)
	}
	b := []byte{msgpcode.Ext16, 0, 12, timeExtension}
	b = binary.BigEndian.AppendUint32(b, uint32(t.Nanosecond()))
	b = binary.BigEndian.AppendUint64(b, uint64(t.Unix()))
	_, err := e.Writer().Write(b)
	return err
}

func decodeTimeKey(src []byte, t *time.Time) error {
	err := decodeTime(src, t)
	if src[0] == msgpcode.Ext16 {
		*t = t.UTC()
	}
	return err
}
