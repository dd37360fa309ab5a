package framed

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/facet/facet/transport"
)

// A stream is any number of message frames, then one close frame:
//
//	message: uvarint(length + 1), data
//	close:   0x00, code (4 bytes), length (2 bytes), reason
//
// Fixed-width numbers are big-endian.
const (
	closeHeader = 0
	// maxHeader is the longest header: 35 bits, for a message of 32 GiB.
	maxHeader = 5

	readBuffer = 4 << 10
	// firstAllocation is the most memory that a header alone can claim.
	firstAllocation = 4 << 10
	// Messages of up to tinySize bytes, such as heartbeats, share allocations of slabSize.
	tinySize, slabSize = 8, 256
)

func appendHeader(dst []byte, size int) []byte {
	return binary.AppendUvarint(dst, uint64(size)+1)
}

func appendClose(dst []byte, e *transport.CloseError) []byte {
	dst = append(dst, closeHeader)
	dst = binary.BigEndian.AppendUint32(dst, e.Code)
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(e.Reason)))
	return append(dst, e.Reason...)
}

// Violation returns the error with which to end a connection whose peer broke
// the protocol.
func Violation(reason string) *transport.CloseError {
	return transport.NewCloseError(transport.CodeProtocol, reason)
}

// A frameReader parses a stream. Its errors are final: the peer's CloseError for
// a close frame, a Violation, or the stream's own.
type frameReader struct {
	r          *bufio.Reader
	maxMessage int
	slab       []byte        // what is left of it
	received   atomic.Uint64 // bytes of bodies, whole or not; any goroutine may load it
}

func newFrameReader(r io.Reader, maxMessage int) *frameReader {
	return &frameReader{r: bufio.NewReaderSize(r, readBuffer), maxMessage: maxMessage}
}

// header returns the size of the next message, for body.
func (f *frameReader) header() (int, error) {
	var header uint64
	for i := 0; ; i++ {
		if i == maxHeader {
			return 0, Violation(fmt.Sprintf("a frame header is longer than %d bytes", maxHeader))
		}
		b, err := f.r.ReadByte()
		if err != nil {
			return 0, streamError(err)
		}
		header |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			break
		}
	}
	if header == closeHeader {
		return 0, f.closeFrame()
	}
	size := header - 1
	if size > uint64(f.maxMessage) {
		return 0, Violation(fmt.Sprintf("a message of %d bytes is over the limit of %d", size, f.maxMessage))
	}
	return int(size), nil
}

// body doubles its buffer only when the peer has filled it, so that announcing
// a message costs the peer as much as it costs us.
func (f *frameReader) body(size int) ([]byte, error) {
	data := f.allocate(min(size, firstAllocation))
	for filled := 0; ; {
		if err := f.fill(data[filled:]); err != nil {
			return nil, err
		}
		filled = len(data)
		if filled == size {
			return data, nil
		}
		grown := make([]byte, filled+min(filled, size-filled))
		copy(grown, data)
		data = grown
	}
}

// allocate returns a buffer that the caller may keep, change and append to.
func (f *frameReader) allocate(size int) []byte {
	if size == 0 || size > tinySize {
		return make([]byte, size)
	}
	if len(f.slab) < size {
		f.slab = make([]byte, slabSize)
	}
	data := f.slab[:size:size]
	f.slab = f.slab[size:]
	return data
}

// fill reads all of p, and counts each piece as it arrives.
func (f *frameReader) fill(p []byte) error {
	for len(p) > 0 {
		n, err := io.ReadAtLeast(f.r, p, 1)
		if err != nil {
			return streamError(err)
		}
		f.received.Add(uint64(n))
		p = p[n:]
	}
	return nil
}

func (f *frameReader) closeFrame() error {
	fixed, err := f.body(4 + 2)
	if err != nil {
		return err
	}
	size := int(binary.BigEndian.Uint16(fixed[4:]))
	if size > transport.MaxReason {
		return Violation(fmt.Sprintf("a reason of %d bytes is over the limit of %d", size, transport.MaxReason))
	}
	reason, err := f.body(size)
	if err != nil {
		return err
	}
	return &transport.CloseError{Code: binary.BigEndian.Uint32(fixed), Reason: string(reason), Remote: true}
}

func streamError(err error) error {
	// A lost connection's error may wrap these; only the bare ones are the stream's end.
	if slices.Contains([]error{io.EOF, io.ErrUnexpectedEOF}, err) {
		return Violation("the stream ended without a close frame")
	}
	return err
}
