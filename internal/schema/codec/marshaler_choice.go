package codec

import (
	"fmt"
	"reflect"
)

// marshalerOf returns how t marshals itself, or nil if it is walked by its kind. It fails if walking
// t would send what a method of t's own may be there to keep back.
func marshalerOf(t reflect.Type) (*marshaler, error) {
	if m := firstUsable(marshalers, t); m != nil {
		return m, nil
	}
	if !hasParts(t) {
		return nil, nil
	}
	if m := firstUsable(mixedMarshalers, t); m != nil {
		return m, nil
	}
	for _, m := range marshalers {
		// A lone MarshalText or MarshalBinary serves logs or hashes: the library could not read it back.
		if m.writer.declaredBy(t) && (m.name == nameCustom || m.reader.in(reflect.PointerTo(t))) {
			return nil, fmt.Errorf("%s has its own %s but no %s of its own: add that, or give the type a serdes.Func",
				t, m.writer.name, m.reader.name)
		}
	}
	return nil, nil
}

// marshalsItself reports whether t's methods, or the lack of one, keep it from being walked.
func marshalsItself(t reflect.Type) bool {
	m, err := marshalerOf(t)
	return m != nil || err != nil
}

func hasParts(t reflect.Type) bool {
	k := t.Kind()
	return k == reflect.Struct || k == reflect.Array || k == reflect.Slice || k == reflect.Map
}

func firstUsable(list []*marshaler, t reflect.Type) *marshaler {
	for _, m := range list {
		if m.in(reflect.PointerTo(t)) && m.coversAll(t) {
			return m
		}
	}
	return nil
}

// in reports whether both methods are in t's method set.
func (m *marshaler) in(t reflect.Type) bool { return m.writer.in(t) && m.reader.in(t) }

// coversAll reports whether the methods that t has speak for all of it. They do not if they come
// from an embedded field that has neighbours, as in struct{ time.Time; N int }.
func (m *marshaler) coversAll(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return true
	}
	for f := range t.Fields() {
		if !f.Anonymous {
			continue
		}
		// An embedded pointer is nil in the value that is read into, so its methods cannot be called.
		isPointer := m.in(f.Type)
		isPart := m.in(reflect.PointerTo(f.Type)) && (t.NumField() > 1 || !m.coversAll(f.Type))
		if isPointer || isPart {
			return m.writer.declaredBy(t) && m.reader.declaredBy(t)
		}
	}
	return true
}
