package wire

import "encoding/binary"

// AckWindow is how many datagram numbers one AckRange covers.
const AckWindow = 32

// MaxAckRanges bounds one acknowledgement.
const MaxAckRanges = 64

// AckRange acknowledges the datagram Newest-i for each set bit i of Bits. Bit 0 is set if any
// is. With none it says only that Newest has arrived, ahead of the stream.
type AckRange struct {
	Newest uint64
	Bits   uint32
}

// onlyHeard stands for the missing bits of a range that acknowledges nothing.
const onlyHeard = 1 << (AckWindow - 1)

// AppendAck appends an acknowledgement of 1 to MaxAckRanges ranges. Their bits travel inverted,
// so that a range with no loss takes one byte for them.
func AppendAck(dst []byte, ranges []AckRange) []byte {
	dst = append(dst, byte(Ack), byte(len(ranges)))
	for _, a := range ranges {
		missing := uint64(^a.Bits&a.possible()) >> 1
		if a.Bits == 0 {
			missing = onlyHeard
		}
		dst = binary.AppendUvarint(binary.AppendUvarint(dst, a.Newest), missing)
	}
	return dst
}

// possible has the bits that stand for a number of 1 or more.
func (a AckRange) possible() uint32 { return 1<<min(a.Newest, AckWindow) - 1 }

// ParseAck appends the ranges of an acknowledgement to dst.
func ParseAck(dst []AckRange, buf []byte) ([]AckRange, error) {
	r := NewReader(buf)
	if Kind(r.Byte()) != Ack {
		r.Fail("not an acknowledgement")
	}
	n := r.Byte()
	if n == 0 || n > MaxAckRanges {
		r.Fail("too few or too many ranges")
		n = 0
	}
	for range n {
		a := AckRange{Newest: r.Uvarint()}
		missing := uint64(r.Uint32()) << 1
		if missing == onlyHeard<<1 {
			missing = uint64(a.possible())
		}
		if a.Newest == 0 || missing&^uint64(a.possible()) != 0 {
			r.Fail("a datagram number out of range")
		}
		a.Bits = a.possible() &^ uint32(missing)
		dst = append(dst, a)
	}
	return dst, r.Finish()
}
