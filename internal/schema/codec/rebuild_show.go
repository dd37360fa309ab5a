package codec

import (
	"fmt"
	"maps"
	"reflect"

	"github.com/facet/facet/internal/wire"
)

// Show decodes a value that the rebuilt codec c has kept, into the plain types that package
// schemaless lists. Fields whose piece is absent are left out.
func (c *Codec) Show(v Encoded) (any, error) { return c.coder.(keeper).show(v, false) }

func (r *rebuilt) show(v Encoded, verbatim bool) (shown any, err error) {
	for _, p := range v {
		form, err := r.selection(wire.Subject{Fields: p.Fields})
		if err != nil {
			return nil, err
		}
		data := []byte(p.Data)
		if form.layout.Length(data) != len(data) {
			return nil, errFraming
		}
		piece, err := form.read(newShowing(data, verbatim))
		if err != nil {
			return nil, err
		}
		if fields, ok := shown.(map[string]any); ok {
			more, _ := piece.(map[string]any)
			maps.Copy(fields, more)
		} else {
			shown = piece
		}
	}
	return shown, nil
}

// A value may be shown as shownPerByte elements for each of its bytes, and shownSlack more.
// The slack is small, since a frame can list many values that take no bytes.
const shownPerByte, shownSlack = 32, 8

// showing is the state of Show while it decodes one piece.
type showing struct {
	src  []byte // not yet read
	room int    // how many more elements may be made
	// verbatim keeps what a conversion needs: a map is a list of entries, and a value that marshals
	// itself or has no fixed type is its msgpack bytes.
	verbatim bool
}

func newShowing(src []byte, verbatim bool) *showing {
	return &showing{src: src, room: shownSlack + shownPerByte*len(src), verbatim: verbatim}
}

// entry is one of a map's in a verbatim value, and marshalled is one msgpack value there.
type (
	entry      struct{ key, elem any }
	marshalled []byte
)

// charge counts elements against the value's allowance. It is called before they are allocated.
func (s *showing) charge(elements int) error {
	s.room -= elements
	if s.room < 0 {
		return fmt.Errorf("it has over %d elements for each byte", shownPerByte)
	}
	return nil
}

func (s *showing) list(n int, element func() (any, error)) (any, error) {
	if err := s.charge(n); err != nil {
		return nil, err
	}
	list := make([]any, n)
	for i := range list {
		var err error
		if list[i], err = element(); err != nil {
			return nil, inElement(i, err)
		}
	}
	return list, nil
}

func (s *showing) object(members []member, field func(member) (any, error)) (any, error) {
	if err := s.charge(len(members)); err != nil {
		return nil, err
	}
	object := make(map[string]any, len(members))
	for _, m := range members {
		var err error
		if object[m.name], err = field(m); err != nil {
			return nil, inField(m.name, err)
		}
	}
	return object, nil
}

// plain returns a bool, a number or a string in the widest type of its family. A float32 stays
// one, so that it prints as briefly as it was written.
func plain(v reflect.Value) any {
	switch {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanComplex():
		return []any{real(v.Complex()), imag(v.Complex())}
	}
	return v.Interface()
}
