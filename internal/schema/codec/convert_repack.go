package codec

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
)

// The limits of a value that is repacked. A client keeps such values in pages, whatever their number.
const (
	maxRepackedSize = 4 << 10 // bytes at either end
	keptRepacked    = 1 << 20 // bytes of output that a Repacker holds on to
)

// Repacker turns many of a peer's packed values into the memory of as many local ones. It goes
// through them once for each number, so that no loop has to choose what to do.
type Repacker struct {
	peerSize, localSize int
	moves               []move
	out                 []byte
}

// move takes one number from each of the peer's values to its place in the local one.
type move struct{ from, to slot }

// slot is the place of a number in a value.
type slot struct {
	offset, size int
	kind         reflect.Kind
}

// Repacker returns the bulk form of a converting codec. It is nil unless the peer's codec is packed, and the
// local type holds no pointer.
func (c *Codec) Repacker() *Repacker {
	a, ok := c.coder.(*adapted)
	size := int(c.Type.Size())
	if !ok || !littleEndian || c.size <= 0 || size == 0 || max(c.size, size) > maxRepackedSize || !pointerFree(c.Type) {
		return nil
	}
	r := &Repacker{peerSize: c.size, localSize: size}
	if !r.plan(a.form, a.root, c.Type, 0, 0) {
		return nil
	}
	return r
}

// pointerFree reports whether t is made only of numbers and bools, in any field.
func pointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return pointerFree(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !pointerFree(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128
}

// plan adds the moves of a part that is at these offsets, and reports false if it needs more than moves.
func (r *Repacker) plan(form *reading, p *pairing, t reflect.Type, from, to int) bool {
	switch {
	case len(form.layout) == 0:
	case form.fieldwise:
		for _, m := range form.members {
			if f, ok := p.fields[m.name]; ok {
				local := t.Field(f.index)
				if !r.plan(m.reading, f.pairing, local.Type, from, to+int(local.Offset)) {
					return false
				}
			}
			from += m.reading.layout.Size()
		}
	case form.elem != nil && p.family == familyArray:
		for i := range t.Len() {
			if !r.plan(form.elem, p.elem, t.Elem(), from+i*form.elem.layout.Size(), to+i*int(t.Elem().Size())) {
				return false
			}
		}
	default:
		theirs := scalarType(form.term)
		if theirs == nil || isFloat(theirs.Kind()) != isFloat(t.Kind()) || t.Kind() >= reflect.Complex64 {
			return false
		}
		r.moves = append(r.moves, move{slot{from, int(theirs.Size()), theirs.Kind()}, slot{to, int(t.Size()), t.Kind()}})
	}
	return true
}

// Repack converts n values. It reports false if one of them does not fit. The result is valid until the next call.
func (r *Repacker) Repack(src []byte, n int) (memory []byte, ok bool) {
	out := slices.Grow(r.out[:0], n*r.localSize)[:n*r.localSize]
	if cap(out) <= keptRepacked {
		r.out = out // only moves write to it, so the fields that the peer lacks stay zero
	}
	for _, m := range r.moves {
		from, to := column{src[m.from.offset:], r.peerSize}, column{out[m.to.offset:], r.localSize}
		if !m.run(from, to, n) {
			return nil, false
		}
	}
	return out, true
}

// column is one number in each of many values, starting with the first.
type column struct {
	data   []byte
	stride int
}

func (c column) at(i int) []byte { return c.data[i*c.stride:] }

func (m move) run(from, to column, n int) (fit bool) {
	order := binary.LittleEndian
	switch {
	case m.from.kind == m.to.kind && m.from.size == 4:
		for i := range n {
			order.PutUint32(to.at(i), order.Uint32(from.at(i)))
		}
	case m.from.kind == m.to.kind && m.from.size == 8:
		for i := range n {
			order.PutUint64(to.at(i), order.Uint64(from.at(i)))
		}
	case m.from.kind == reflect.Float32:
		for i := range n {
			order.PutUint64(to.at(i), math.Float64bits(float64(math.Float32frombits(order.Uint32(from.at(i))))))
		}
	case m.from.kind == reflect.Float64:
		for i := range n {
			x := math.Float64frombits(order.Uint64(from.at(i)))
			if math.Abs(x) > math.MaxFloat32 && !math.IsInf(x, 0) {
				return false
			}
			order.PutUint32(to.at(i), math.Float32bits(float32(x)))
		}
	default:
		return m.integers(from, to, n)
	}
	return true
}

// integers is run for integers and bools.
func (m move) integers(from, to column, n int) (fit bool) {
	highest := uint64(math.MaxUint64) >> (64 - 8*m.to.size)
	switch {
	case m.to.kind == reflect.Bool:
		highest = 1
	case isSigned(m.to.kind):
		highest >>= 1
	}
	unused := 64 - 8*m.from.size
	for i := range n {
		var word [8]byte
		copy(word[:m.from.size], from.at(i))
		bits := binary.LittleEndian.Uint64(word[:])
		magnitude := bits
		if signed := int64(bits<<unused) >> unused; signed < 0 && isSigned(m.from.kind) {
			if !isSigned(m.to.kind) {
				return false
			}
			bits = uint64(signed)
			magnitude = ^bits
		}
		if magnitude > highest {
			return false
		}
		binary.LittleEndian.PutUint64(word[:], bits)
		copy(to.at(i), word[:m.to.size])
	}
	return true
}
