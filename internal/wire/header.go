// Package wire lays out frames, datagrams and acknowledgements. docs/wire-format.md describes the
// bytes.
package wire

import (
	"encoding/binary"
	"math/bits"
)

// Protocol is raised by every change to the bytes after a release.
const Protocol = 1

// Kind is a buffer's first byte.
type Kind uint8

// The kinds of buffer. Values from FirstGameKind up belong to the game layer.
const (
	Full     Kind = iota + 1 // a full state from GetFull
	Restart                  // a full state from a collect
	Update                   // what changed since the frame before
	Datagram                 // unreliable and acked values
	Ack                      // from a client: the datagrams that it applied

	FirstGameKind Kind = 16
)

const (
	// MaxHeader bounds the header of any buffer.
	MaxHeader = 48
	// End closes a buffer, so that one cut off between two sections is noticed.
	End = 0
	// counterSize bounds a sequence or datagram number as a uvarint: 2^42 of them last for
	// over a century at a thousand a second.
	counterSize = 6
)

// Header starts every buffer that a server makes.
type Header struct {
	Kind   Kind
	Epoch  uint32 // not in an Update
	Seq    uint64
	After  uint64 // the player's last reliable frame before this buffer; not in a full state
	Tick   uint64
	Number uint64 // in a Datagram: what to acknowledge it by, or 0 if it needs none
}

// Append appends the header to dst.
func (h *Header) Append(dst []byte) []byte {
	dst = append(dst, byte(h.Kind))
	if h.Kind != Update {
		dst = binary.AppendUvarint(dst, uint64(h.Epoch))
	}
	dst = binary.AppendUvarint(dst, h.Seq)
	if h.Kind >= Update {
		dst = binary.AppendUvarint(dst, h.Seq-h.After)
	}
	dst = binary.AppendUvarint(dst, h.Tick)
	if h.Kind == Datagram {
		dst = binary.AppendUvarint(dst, h.Number)
	}
	return dst
}

// PeekHeader returns the header of a buffer from a server, which is zero if it has none.
func PeekHeader(buf []byte) (h Header) {
	r := NewReader(buf)
	h.read(&r)
	if r.err != nil {
		return Header{}
	}
	return h
}

func (h *Header) read(r *Reader) {
	*h = Header{Kind: Kind(r.Byte())}
	if h.Kind < Full || h.Kind > Datagram {
		r.Fail("unknown kind of buffer")
	}
	if h.Kind != Update {
		h.Epoch = r.Uint32()
	}
	h.Seq = r.Uvarint()
	if h.Seq == 0 {
		r.Fail("sequence number 0")
	}
	if h.Kind >= Update {
		gap := r.Uvarint()
		if gap == 0 || gap >= h.Seq {
			r.Fail("follows no earlier frame")
		}
		h.After = h.Seq - gap
	}
	h.Tick = r.Uvarint()
	if h.Kind == Datagram {
		h.Number = r.Uvarint()
	}
}

// DatagramOverhead bounds the bytes of a datagram that are not sections.
func DatagramOverhead(epoch uint32) int {
	return 1 + UvarintSize(uint64(epoch)) + 3*counterSize + binary.MaxVarintLen64 + 1
}

// UvarintSize returns the bytes that v takes as a uvarint.
func UvarintSize(v uint64) int { return (bits.Len64(v|1) + 6) / 7 }
