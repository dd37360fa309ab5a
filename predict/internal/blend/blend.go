// Package blend reads the floats of a value as a vector, and mixes such vectors.
package blend

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// maxFloats bounds the floats of one value.
const maxFloats = 4096

type float struct {
	path   string // such as "Pos.X" or "Bones.3"
	offset uintptr
	wide   bool
}

// Shape is where the floats of a type are, in its structs and arrays, and how each of them mixes.
// Whatever lies behind a pointer, a slice or a map is not among them.
type Shape struct {
	typ      reflect.Type
	floats   []float
	discrete []bool
	periods  []float64 // of each float that is an angle, or 0
	turns    []int     // where each quaternion's four floats start
}

// Of returns the shape of t, in which every float blends on its own.
func Of(t reflect.Type) (*Shape, error) {
	s := &Shape{typ: t}
	s.add(t, "", 0)
	if len(s.floats) > maxFloats {
		return nil, fmt.Errorf("%v has over %d floats", t, maxFloats)
	}
	s.discrete = make([]bool, len(s.floats))
	s.periods = make([]float64, len(s.floats))
	return s, nil
}

func (s *Shape) add(t reflect.Type, path string, offset uintptr) {
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		s.floats = append(s.floats, float{strings.TrimPrefix(path, "."), offset, t.Kind() == reflect.Float64})
	case reflect.Struct:
		for f := range t.Fields() {
			s.add(f.Type, path+"."+f.Name, offset+f.Offset)
		}
	case reflect.Array:
		for i, before := 0, -1; i < t.Len() && len(s.floats) > before && len(s.floats) <= maxFloats; i++ {
			before = len(s.floats)
			s.add(t.Elem(), path+"."+strconv.Itoa(i), offset+uintptr(i)*t.Elem().Size())
		}
	}
}

// Len counts the floats.
func (s *Shape) Len() int { return len(s.floats) }

// Span returns which floats are in a field, such as "Pos" or "Pos.X". The empty name is the whole value.
func (s *Shape) Span(field string) (start, end int) {
	for i, f := range s.floats {
		if field == "" || f.path == field || strings.HasPrefix(f.path, field+".") {
			if end == 0 {
				start = i
			}
			end = i + 1
		}
	}
	return start, end
}

// Step makes a field's floats change all at once, as everything but floats does.
func (s *Shape) Step(field string) error {
	start, end := s.Span(field)
	if start == end && field != "" && !hasField(s.typ, field) {
		return fmt.Errorf("%v has no field %q", s.typ, field)
	}
	for i := start; i < end; i++ {
		s.discrete[i] = true
	}
	return nil
}

func hasField(t reflect.Type, path string) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	name, rest, nested := strings.Cut(path, ".")
	f, ok := t.FieldByName(name)
	return ok && (!nested || hasField(f.Type, rest))
}

// Turn makes a field's four floats a unit quaternion.
func (s *Shape) Turn(field string) error {
	start, end := s.Span(field)
	if end-start != 4 {
		return fmt.Errorf("field %q of %v has %d floats, and a quaternion four", field, s.typ, end-start)
	}
	s.turns = append(s.turns, start)
	return nil
}

// Wrap makes a field's floats angles, of which period is a full turn.
func (s *Shape) Wrap(field string, period float64) error {
	start, end := s.Span(field)
	switch {
	case !(period > 0) || math.IsInf(period, 0):
		return fmt.Errorf("an angle's period of %v is not a positive number", period)
	case start == end:
		return fmt.Errorf("%v has no floats in a field %q", s.typ, field)
	}
	for i := start; i < end; i++ {
		s.periods[i] = period
	}
	return nil
}

// Gap returns how far float i is from a to b, by the short way if it is an angle.
func (s *Shape) Gap(i int, a, b float64) float64 {
	if s.periods[i] == 0 {
		return b - a
	}
	return math.Remainder(b-a, s.periods[i])
}

// Read appends the floats of the value whose memory is raw.
func (s *Shape) Read(dst []float64, raw []byte) []float64 {
	for _, f := range s.floats {
		if f.wide {
			dst = append(dst, math.Float64frombits(binary.NativeEndian.Uint64(raw[f.offset:])))
		} else {
			dst = append(dst, float64(math.Float32frombits(binary.NativeEndian.Uint32(raw[f.offset:]))))
		}
	}
	return dst
}

// Write sets the floats of the value whose memory is raw, and touches no other byte.
func (s *Shape) Write(raw []byte, v []float64) {
	for i, f := range s.floats {
		if f.wide {
			binary.NativeEndian.PutUint64(raw[f.offset:], math.Float64bits(v[i]))
		} else {
			binary.NativeEndian.PutUint32(raw[f.offset:], math.Float32bits(float32(v[i])))
		}
	}
}

// Mix moves a the fraction t of the way to b, which it may change. Discrete floats stay as they
// are, and angles and quaternions take the short way at an even speed.
func (s *Shape) Mix(a, b []float64, t float64) {
	s.align(a, b)
	var turned [4]float64
	for _, at := range s.turns {
		// The chord from p to q is not walked at an even angle, so q is moved to make up for that.
		p, q := a[at:at+4], b[at:at+4]
		if angle := math.Acos(min(dot(p, q), 1)); angle > 1e-3 && t > 0 {
			for i := range turned {
				turned[i] = (p[i]*math.Sin((1-t)*angle) + q[i]*math.Sin(t*angle)) / math.Sin(angle)
				q[i] = p[i] + (turned[i]-p[i])/t
			}
		}
	}
	for i := range a {
		way := s.way(i, a[i], b[i])
		mixed := a[i] + way*t
		// A range of angles ends at a multiple of half a turn. Past that, b is the one to count from.
		if half := s.periods[i] / 2; half > 0 && way != 0 && math.Floor(mixed/half) != math.Floor(a[i]/half) {
			mixed = b[i] - way*(1-t)
		}
		a[i] = mixed
	}
}

// way returns how far float i blends from a to b: not at all if it is discrete, or either is NaN
// or an infinity.
func (s *Shape) way(i int, a, b float64) float64 {
	if way := s.Gap(i, a, b); !s.discrete[i] && math.Abs(way) <= math.MaxFloat64 {
		return way
	}
	return 0
}

// align negates those of b's quaternions that lie opposite a's, which is the same rotation.
func (s *Shape) align(a, b []float64) {
	for _, at := range s.turns {
		if q := b[at : at+4]; dot(a[at:at+4], q) < 0 {
			q[0], q[1], q[2], q[3] = -q[0], -q[1], -q[2], -q[3]
		}
	}
}

// Subtract makes from the way from to to it, and returns the length of that.
func (s *Shape) Subtract(from, to []float64) float64 {
	s.align(to, from)
	for i := range from {
		from[i] = s.way(i, to[i], from[i])
	}
	return math.Sqrt(dot(from, from))
}

// Add adds scale times offset, which Subtract made, to v.
func (s *Shape) Add(v, offset []float64, scale float64) {
	for i := range offset {
		v[i] += offset[i] * scale
	}
	for _, at := range s.turns {
		q := v[at : at+4]
		if length := math.Sqrt(dot(q, q)); length > 0 {
			q[0], q[1], q[2], q[3] = q[0]/length, q[1]/length, q[2]/length, q[3]/length
		}
	}
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
