package wire

import "encoding/binary"

// A diff section is a Delta section of a component with schema.Diff. This file has what its writer and its reader
// must agree on.

// Against says which earlier versions a diff section is made from.
type Against struct {
	// Age gives the base: the values as of this many sequence numbers before the buffer's.
	Age uint64
	// Span gives the earlier version that numbers are predicted from: this many before the base. 0 is none.
	Span uint64
	// Waits is set if the bases may still be on their way on the stream, so that an early datagram must not use them.
	Waits bool
}

// MaxSpan bounds Span, and Age if there is a Span. It keeps a prediction's arithmetic within 53 bits.
const MaxSpan = 1<<16 - 1

// The Rice orders of the numbers at the head of a section.
const (
	countOrder  = 2
	ageOrder    = 1
	idCodeOrder = 2
	codeOrder   = 1
)

const (
	// maxColumns bounds a section's columns. A column is one int of each value, written in one way. The ints of a
	// layout after that many share the last.
	maxColumns = 8
	// fewParts is the most parts in a layout whose values are never edited as a whole.
	fewParts = 3
	// smallPart is the largest fixed part that is never edited.
	smallPart = 8
	// maxSlope bounds the change between two versions that is carried forward.
	maxSlope = 1<<31 - 1
)

// Ints counts the layout's int parts.
func (l Layout) Ints() (n int) {
	for _, p := range l {
		if p.Kind == Int {
			n++
		}
	}
	return n
}

func (p Part) editable() bool { return p.Kind == Blob || p.Size > smallPart }

// predict carries the change from earlier to base forward, to the time of the buffer.
func (a Against) predict(earlier, base int64) int64 {
	slope := base - earlier
	switch {
	case slope < -maxSlope || slope > maxSlope:
		return base
	case a.Age == a.Span:
		return base + slope
	}
	sign := slope>>63 | 1
	return base + (slope*int64(a.Age)+sign*int64(a.Span/2))/int64(a.Span)
}

// cutInt splits off the int that src is known to start with.
func cutInt(src []byte) (int64, []byte) {
	v, size := shortUvarint(src)
	if size == 0 {
		v, size = binary.Uvarint(src)
	}
	return unzigzag(v), src[size:]
}

// cut splits off the part that src is known to start with.
func (p Part) cut(src []byte) (part, rest []byte) {
	n := p.length(src)
	return src[:n], src[n:]
}

func zigzag(v int64) uint64 { return uint64(v<<1 ^ v>>63) }
