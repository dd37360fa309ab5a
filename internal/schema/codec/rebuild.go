package codec

import (
	"fmt"
	"math"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// The limits of all the codecs of one Rebuilder. A few bytes of description can stand for a huge array.
const (
	maxRebuiltParts = 1 << 20 // the parts in all their layouts
	maxRebuiltSteps = 1 << 26 // the steps that it takes to work those layouts out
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

// spend counts parts and steps against the limits, and fails if either would be exceeded.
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

// keeper is the coder of one piece of a rebuilt value. It keeps the piece's bytes as they came, and decodes
// nothing.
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

// piece returns the codec of the fields that subject names.
func (k keeper) piece(c *Codec, subject wire.Subject) (*Codec, error) {
	form, err := k.selection(subject)
	if err != nil {
		return nil, err
	}
	return newCodec(c.Type, c.Description, keeper{k.rebuilt, subject.Fields}, form.layout...), nil
}

// selection returns the reading of the fields that subject names. It works out their layout the first time.
func (r *rebuilt) selection(subject wire.Subject) (*reading, error) {
	if known := r.forms[subject.Fields]; known != nil {
		return known, nil
	}
	whole := r.forms[0]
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
	selected, err := r.builder.record(members, whole.width)
	if err != nil {
		return nil, err
	}
	if chosen == all {
		selected = whole
	}
	r.forms[subject.Fields] = selected
	return selected, nil
}
