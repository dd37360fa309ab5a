package wire

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Reader takes numbers and bytes from an untrusted buffer. After its first fault it returns
// zeros, so a parser checks Err once.
type Reader struct {
	rest []byte
	size int
	err  error
}

// NewReader returns a Reader of buf.
func NewReader(buf []byte) Reader { return Reader{rest: buf, size: len(buf)} }

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

// Len returns the number of unread bytes.
func (r *Reader) Len() int { return len(r.rest) }

// Fail records a fault, unless there is one already.
func (r *Reader) Fail(cause string) {
	if r.err == nil {
		r.err = fmt.Errorf("%s (at byte %d of %d)", cause, r.size-len(r.rest), r.size)
	}
	r.rest = nil
}

// Bytes returns the next n bytes, without copying them.
func (r *Reader) Bytes(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.Fail("truncated")
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Blob returns the next uvarint's worth of bytes, without copying them.
func (r *Reader) Blob() []byte { return r.Bytes(int(min(r.Uvarint(), math.MaxInt32))) }

// Peek returns all that is unread, and leaves it so.
func (r *Reader) Peek() []byte { return r.rest }

// Rest returns all that is unread, without copying it.
func (r *Reader) Rest() []byte { return r.Bytes(len(r.rest)) }

// AppendBlob appends what Reader.Blob reads.
func AppendBlob[S string | []byte](dst []byte, s S) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// Byte returns the next byte.
func (r *Reader) Byte() byte {
	if b := r.Bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// Uvarint returns the next uvarint.
func (r *Reader) Uvarint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.Fail("truncated or overlong number")
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// Varint returns the next zigzag varint.
func (r *Reader) Varint() int64 {
	v := r.Uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

// Uint32 returns the next uvarint, which must fit 32 bits.
func (r *Reader) Uint32() uint32 {
	v := r.Uvarint()
	if v > math.MaxUint32 {
		r.Fail("number over 32 bits")
		return 0
	}
	return uint32(v)
}

// Finish fails unless everything was read, and returns Err.
func (r *Reader) Finish() error {
	if len(r.rest) > 0 {
		r.Fail("bytes after the end")
	}
	return r.err
}
