package wire

import (
	"encoding/binary"
	"math"
)

// The parser unpacks each value of a diff section into a patch, which is whole bytes. A patch starts with edited and
// a script, or with inParts. Each part then follows: an int as a varint, and any other as one of these and its bytes.
const (
	unchanged byte = iota
	replaced
	edited
	inParts
)

// readDiffs reads the body of a diff section.
func (f *Frame) readDiffs(r *Reader, s *Section, shape Shape) {
	s.layout = shape.Layout
	if shape.Pairs {
		f.readPairs(r, s)
	}
	bits := &bitReader{Reader: r}
	if !shape.Pairs {
		s.IDs = f.take(bits.appendIDs(f.numbers))
	}
	a := &s.against
	a.Age = bits.rice(ageOrder) + 1
	a.Span = bits.rice(ageOrder)
	a.Waits = bits.flag()
	if a.Age == 0 || a.Age >= f.Seq || a.Span >= f.Seq-a.Age || a.Span != 0 && max(a.Age, a.Span) > MaxSpan || len(s.layout) == 0 {
		r.Fail("a diff against no earlier value")
	}
	s.Base = f.Seq - a.Age
	var codes [maxColumns]uint
	for i := range min(s.layout.Ints(), maxColumns) {
		s.predicted[i] = a.Span != 0 && bits.flag()
		codes[i] = bits.code(codeOrder, maxOrder)
	}
	start, ends := len(f.patches), f.numbers
	for range s.IDs {
		if len(f.patches) > math.MaxInt32 {
			r.Fail("diffs that are too long")
		}
		if r.err != nil {
			return
		}
		f.patches = bits.appendPatch(f.patches, s.layout, &codes)
		ends = append(ends, uint32(len(f.patches)-start))
	}
	s.ends = f.take(ends)
	s.Values = f.patches[start:]
	bits.finish()
}

// code reads a number that is 0, or a Rice order up to highest plus 1.
func (r *bitReader) code(order uint, highest uint64) uint {
	code := r.rice(order)
	if code > highest+1 {
		r.Fail("an unknown code")
		return 0
	}
	return uint(code)
}

func (r *bitReader) appendIDs(dst []uint32) []uint32 {
	more := r.rice(countOrder)
	code := r.code(idCodeOrder, 31)
	if more >= min(r.left(), math.MaxInt32) { // every value takes a bit
		r.Fail("a count that the buffer cannot hold")
		return dst
	}
	next := uint64(0)
	for i := range more + 1 {
		var gap uint64
		if code != 0 {
			gap = r.rice(code - 1)
		} else if i == 0 {
			gap = r.uvarint()
		}
		if gap >= math.MaxUint32-next {
			r.Fail("index over 32 bits")
			return dst
		}
		dst = append(dst, uint32(next+gap))
		next += gap + 1
	}
	return dst
}

func (r *bitReader) appendPatch(dst []byte, l Layout, codes *[maxColumns]uint) []byte {
	if len(l) > fewParts && r.flag() {
		return r.appendBlob(append(dst, edited))
	}
	dst = append(dst, inParts)
	ints := 0
	for _, p := range l {
		switch {
		case r.err != nil:
			return dst
		case p.Kind == Int:
			dst = binary.AppendUvarint(dst, r.number(codes[min(ints, maxColumns-1)]))
			ints++
		case !r.flag():
			dst = append(dst, unchanged)
		case p.editable() && r.flag():
			dst = r.appendBlob(append(dst, edited))
		case p.Kind == Blob:
			dst = r.appendBlob(append(dst, replaced))
		default:
			dst = r.appendBytes(append(dst, replaced), uint64(p.Size))
		}
	}
	return dst
}

// number reads an int's zigzagged difference, in the code of its column.
func (r *bitReader) number(code uint) uint64 {
	switch {
	case code != 0:
		return r.rice(code - 1)
	case r.flag():
		return r.uvarint()
	}
	return 0
}

// IsDiff reports whether s is a Delta section in the form of schema.Diff. It then has no Generations.
func (s *Section) IsDiff() bool { return s.against.Age != 0 }

// Waits reports whether s must not be applied from a datagram that is ahead of the stream.
func (s *Section) Waits() bool { return s.against.Waits }

// Earliest returns the sequence number of the earliest version that a Delta section uses.
func (s *Section) Earliest() uint64 { return s.Base - s.against.Span }

// appendDiffed appends the value that a patch makes from the versions as of Earliest and Base, which fit the
// layout. It reports false if an edit script does not fit its base.
func (s *Section) appendDiffed(dst, earlier, base, patch []byte) ([]byte, bool) {
	r := NewReader(patch)
	if r.Byte() == edited {
		return s.layout.appendEdited(dst, base, r.Blob())
	}
	ints := 0
	for i, p := range s.layout {
		if p.Kind == Int {
			var first, guess int64
			first, earlier = cutInt(earlier)
			guess, base = cutInt(base)
			if s.predicted[min(ints, maxColumns-1)] {
				guess = s.against.predict(first, guess)
			}
			ints++
			dst = binary.AppendVarint(dst, guess+r.Varint())
			continue
		}
		var old []byte
		_, earlier = p.cut(earlier)
		old, base = p.cut(base)
		switch r.Byte() {
		case unchanged:
			dst = append(dst, old...)
		case replaced:
			dst = append(dst, r.Bytes(p.length(r.Peek()))...)
		default:
			var ok bool
			if dst, ok = s.layout[i:i+1].appendEdited(dst, old, r.Blob()); !ok {
				return dst, false
			}
		}
	}
	return dst, true
}

// appendEdited applies a script, and reports false unless it fits the base and makes exactly one value of l.
func (l Layout) appendEdited(dst, base, script []byte) ([]byte, bool) {
	start := len(dst)
	dst, ok := appendEdited(dst, base, script)
	return dst, ok && l.Length(dst[start:]) == len(dst)-start
}
