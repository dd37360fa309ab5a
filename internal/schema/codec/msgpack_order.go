package codec

import (
	"bytes"
	"cmp"
	"reflect"
)

// holdsMap reports whether t has a Go map in any field, even one that is unexported.
func holdsMap(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return holdsMap(t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if holdsMap(f.Type, seen) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Map
}

// unshuffle sorts the maps in what p's method wrote, since the library writes most Go maps in random
// order. If the order means something to the type, as to an ordered map, it stays.
func (p *plan) unshuffle(own []byte) {
	sorted := bytes.Clone(own)
	for rest := sorted; len(rest) > 0; {
		rest = sortMaps(rest)
	}
	if bytes.Equal(sorted, own) {
		return
	}
	before := reflect.New(p.typ)
	after := reflect.New(p.typ)
	if p.unmarshal(own, before.Elem()) != nil || p.unmarshal(sorted, after.Elem()) != nil {
		return
	}
	if reflect.DeepEqual(before.Interface(), after.Interface()) {
		copy(own, sorted)
	}
}

// sortMaps sorts, in place, each map in the guarded value at the start of src, and returns what
// follows that value.
func sortMaps(src []byte) []byte {
	tok, body, _ := nextToken(src)
	rest := body
	var ends []int
	for i := range tok.children() {
		rest = sortMaps(rest)
		if tok.class == classMap && i%2 == 1 {
			ends = append(ends, len(body)-len(rest))
		}
	}
	sortEntries(body, ends, byKey)
	return rest
}

// byKey orders entries as a method that sorts its own keys would, so that its bytes stay as they are:
// strings by their text and integers by their value.
func byKey(a, b []byte) int {
	x, _, _ := nextToken(a)
	y, _, _ := nextToken(b)
	return cmp.Or(cmp.Compare(x.rank(), y.rank()), bytes.Compare(x.content, y.content), cmp.Compare(x.n, y.n), bytes.Compare(a, b))
}

// rank orders the classes, with negative integers first, and the other integers together.
func (t token) rank() int {
	switch {
	case t.class != classInt:
		return int(t.class)
	case int64(t.n) < 0:
		return -1
	default:
		return int(classUint)
	}
}
