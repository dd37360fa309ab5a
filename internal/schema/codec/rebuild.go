package codec

import (
	"fmt"
	"maps"
	"math"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// The limits of all the codecs of one Rebuilder. A few bytes of description can stand for a huge array.
const (
	maxRebuiltParts = 1 << 20 // in their layouts
	maxRebuiltSteps = 1 << 26 // to work those out
)

var errTooIntricate = fmt.Errorf("the schema's layouts have over %d parts, or %d before merging", maxRebuiltParts, maxRebuiltSteps)

// Piece is a value, or some of its fields, as it travelled.
type Piece struct {
	Fields uint64 // as in wire.Subject
	Data   string
}

// Encoded is the type of every rebuilt codec. Keeping the bytes makes a value's memory follow what
// was received, whatever type the description claims, and lets it be sent on exactly.
type Encoded []Piece

// Rebuilder makes codecs from untrusted descriptions. Unlike other codecs they belong to one
// goroutine, since they learn of pieces as those arrive.
type Rebuilder struct{ parts, steps int }

// Rebuild returns a codec of Encoded with the layout that t describes.
func (b *Rebuilder) Rebuild(t description.Term) (*Codec, error) {
	whole, err := b.form(t)
	if err != nil {
		return nil, err
	}
	r := &rebuilt{builder: b, forms: map[uint64]*reading{0: whole}}
	return newCodec(reflect.TypeFor[Encoded](), t, keeper{r, 0}, whole.layout...), nil
}

func (b *Rebuilder) spend(parts, steps int) error {
	if parts > maxRebuiltParts-b.parts || steps > maxRebuiltSteps-b.steps {
		return errTooIntricate
	}
	b.parts += parts
	b.steps += steps
	return nil
}

// rebuilt is what the codecs of one value's pieces share.
type rebuilt struct {
	builder *Rebuilder
	forms   map[uint64]*reading // by Piece.Fields
}

// keeper is the coder of one piece.
type keeper struct {
	*rebuilt
	fields uint64
}

func (k keeper) write(dst []byte, v reflect.Value) ([]byte, error) {
	for _, p := range *pointerTo[Encoded](v) {
		if p.Fields == k.fields {
			return append(dst, p.Data...), nil
		}
	}
	return nil, errFraming
}

func (k keeper) read(src []byte, into reflect.Value) ([]byte, error) {
	v := pointerTo[Encoded](into)
	*v = append(*v, Piece{k.fields, string(src)}) // a keeper is the root of its tree, so src is all its own
	return nil, nil
}

func (k keeper) piece(c *Codec, subject wire.Subject) (*Codec, error) {
	if k.forms[subject.Fields] == nil {
		whole := k.forms[0]
		all := uint64(math.MaxUint64)
		if whole.width <= MaskFields {
			all = 1<<whole.width - 1
		}
		chosen := subject.Selection(all)
		if whole.width == 0 || chosen&^all != 0 {
			return nil, fmt.Errorf("the value has no fields %#x", subject.Fields)
		}
		var members []member
		for _, m := range whole.members {
			if chosen>>min(m.index, MaskFields)&1 != 0 {
				members = append(members, m)
			}
		}
		selected, err := k.builder.record(members, whole.width)
		if err != nil {
			return nil, err
		}
		if chosen == all {
			selected = whole
		}
		k.forms[subject.Fields] = selected
	}
	return newCodec(c.Type, c.Term, keeper{k.rebuilt, subject.Fields}, k.forms[subject.Fields].layout...), nil
}

// Show decodes a value that the rebuilt codec c has kept, into the plain types that package
// schemaless lists. Fields whose piece is absent are left out.
func (c *Codec) Show(v Encoded) (shown any, err error) {
	for _, p := range v {
		s := showing{src: []byte(p.Data), room: shownSlack + shownPerByte*len(p.Data)}
		part, err := c.coder.(keeper).forms[p.Fields].read(&s)
		if err != nil {
			return nil, err
		}
		if fields, ok := shown.(map[string]any); ok {
			more, _ := part.(map[string]any)
			maps.Copy(fields, more)
		} else {
			shown = part
		}
	}
	return shown, nil
}

// A value may be shown as shownPerByte elements for each of its bytes, and shownSlack more.
// The slack is small, since a frame can list many values that take no bytes.
const shownPerByte, shownSlack = 32, 8

// showing is one value being decoded.
type showing struct {
	src  []byte // not yet read
	room int    // for elements
}

// charge comes before each allocation.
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
