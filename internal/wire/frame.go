package wire

import "math"

// Shape is what a parser must know of a section's subject.
type Shape struct {
	Layout Layout
	Pairs  bool
	Deltas bool
	Diffs  bool // its Delta sections are in the form of schema.Diff
}

// Shapes gives the shape of a subject, or false for one that the schema does not have.
type Shapes func(Subject) (Shape, bool)

// Frame is a parsed buffer from a server. It is reused, and refers to the buffer.
type Frame struct {
	Header
	Sections []Section
	numbers  []uint32
	patches  []byte // the values of the diff sections, unpacked
}

// Parse checks all of buf, so that nothing is applied from a buffer that is wrong anywhere.
func (f *Frame) Parse(buf []byte, shapes Shapes) error {
	r := NewReader(buf)
	f.Release()
	f.read(&r)
	for {
		tag := r.Uvarint()
		if tag == End {
			return r.Finish()
		}
		f.Sections = append(f.Sections, Section{})
		f.readSection(&r, &f.Sections[len(f.Sections)-1], tag, shapes)
	}
}

// Measure reports the subject's number and the bytes of each of buf's sections, up to the first
// that is wrong.
func (f *Frame) Measure(buf []byte, shapes Shapes, report func(number, size int)) {
	r := NewReader(buf)
	for f.read(&r); ; {
		before := r.Len()
		tag := r.Uvarint()
		if tag == End {
			return
		}
		var s Section
		f.numbers = f.numbers[:0]
		f.patches = f.patches[:0]
		f.readSection(&r, &s, tag, shapes)
		if r.err == nil {
			report(s.Number, before-r.Len())
		}
	}
}

func (f *Frame) readSection(r *Reader, s *Section, tag uint64, shapes Shapes) {
	s.Number = int(min(tag>>opBits, math.MaxInt32))
	s.Op = Op(tag & (1<<opBits - 1))
	if s.Number == 0 {
		f.readEntities(r, s)
	} else {
		f.readValues(r, s, shapes)
	}
}

// keptNumbers is the scratch memory, in indexes, that a Frame holds on to between buffers.
const keptNumbers = 1 << 15

// Release drops the references to the buffer, and the memory that a large one took.
func (f *Frame) Release() {
	clear(f.Sections)
	if cap(f.numbers) > max(keptNumbers, 4*len(f.numbers)) && len(f.numbers) > 0 {
		f.Sections = nil
		f.numbers = nil
	}
	f.patches = emptied(f.patches)
	f.Sections = f.Sections[:0]
	f.numbers = f.numbers[:0]
}

// take returns what was appended to make grown from f.numbers.
func (f *Frame) take(grown []uint32) []uint32 {
	added := grown[len(f.numbers):]
	f.numbers = grown
	return added
}

func (f *Frame) readEntities(r *Reader, s *Section) {
	if s.Op > Disown || f.Kind == Datagram || f.Kind != Update && (s.Op == Destroy || s.Op == Hide || s.Op == Disown) {
		r.Fail("a section that this kind of buffer cannot hold")
	}
	s.IDs = f.take(r.appendIDs(f.numbers))
	switch s.Op {
	case Spawn:
		s.Generations = f.take(r.appendGenerations(f.numbers, len(s.IDs)))
	case Identify:
		s.layout = identityLayout
		s.readValues(r)
	}
}

func (f *Frame) readValues(r *Reader, s *Section, shapes Shapes) {
	if s.Op&partial != 0 {
		s.Op &^= partial
		s.Fields = r.Uvarint()
		if s.Fields == 0 {
			r.Fail("a piece with no fields")
		}
	}
	shape, ok := shapes(s.Subject)
	switch {
	case !ok:
		r.Fail("a component or field that is not in the schema")
	case s.Op == 0, s.Op == Remove && f.Kind != Update, s.Op == Delta && (!shape.Deltas || f.Kind < Update):
		r.Fail("a section that this kind of buffer cannot hold")
	}
	if s.Op == Delta && shape.Diffs {
		f.readDiffs(r, s, shape)
		return
	}
	if shape.Pairs {
		f.readPairs(r, s)
	} else {
		s.IDs = f.take(r.appendIDs(f.numbers))
	}
	if f.Kind == Datagram {
		s.Generations = f.take(r.appendGenerations(f.numbers, len(s.IDs)+len(s.Targets)))
	}
	if s.Op == Remove {
		return
	}
	s.layout = shape.Layout
	if s.Op == Delta {
		s.Base = f.Seq - 1
		if f.Kind == Datagram {
			age := r.Uvarint()
			if age == 0 || age >= f.Seq {
				r.Fail("a delta against no earlier value")
			}
			s.Base = f.Seq - age
		}
		if uint64(len(s.IDs))*uint64(len(s.layout)) > min(8*uint64(r.Len()), math.MaxInt32) {
			r.Fail("truncated")
		}
		s.mask = r.Bytes(s.layout.MaskSize(len(s.IDs)))
	}
	s.readValues(r)
}

func (f *Frame) readPairs(r *Reader, s *Section) {
	n := r.count(1)
	s.IDs = f.take(r.appendSteps(f.numbers, n))
	s.Targets = f.take(r.appendSteps(f.numbers, n))
}

// readValues finds where the section's values end.
func (s *Section) readValues(r *Reader) {
	if r.err != nil {
		return
	}
	s.Values = r.rest
	c := s.Cursor()
	if c.size >= 0 && s.mask == nil {
		s.Values = r.Bytes(int(min(uint64(c.size)*uint64(len(s.IDs)), math.MaxInt32)))
		return
	}
	for range s.IDs {
		c.Next()
		if c.rest == nil {
			r.Fail("truncated")
			return
		}
	}
	s.Values = r.Bytes(len(r.rest) - len(c.rest))
}
