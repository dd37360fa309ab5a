package codec

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/facet/facet/internal/wire"
)

// MaskFields is the number of a struct's fields that have a bit of their own in a mask. The last
// bit stands for all later ones.
const MaskFields = 63

// Fields returns the mask of all the struct's fields, or 0 if the codec is opaque.
func (c *Codec) Fields() uint64 {
	switch {
	case c.rule == nil || c.err != nil:
		return 0
	case c.Type.NumField() > MaskFields:
		return math.MaxUint64
	}
	return 1<<c.Type.NumField() - 1
}

// Select returns a codec of the same type that reads and writes only the fields in the mask. With
// every field that is c itself; with fewer, they are written one by one. Each call builds a codec,
// so callers keep the result.
func (c *Codec) Select(fields uint64) (*Codec, error) {
	switch all := c.Fields(); {
	case c.err != nil:
		return nil, c.err
	case c.rule == nil:
		return nil, c.errOpaque()
	case fields&^all != 0:
		return nil, fmt.Errorf("the mask %#x names a field that %s does not have", fields, c.Type)
	case fields == all:
		return c, nil
	}
	chosen := slices.DeleteFunc(c.split(), func(f field) bool {
		return fields>>min(f.index, MaskFields)&1 == 0
	})
	selected := newRecord(c.Type, chosen)
	if selected.err != nil {
		return nil, selected.err
	}
	return selected, nil
}

// Piece returns the codec of the fields that a section is about.
func (c *Codec) Piece(subject wire.Subject) (*Codec, error) {
	// An interface keeps rebuilt codecs out of the programs that make none.
	if own, ok := c.coder.(interface {
		piece(*Codec, wire.Subject) (*Codec, error)
	}); ok {
		return own.piece(c, subject)
	}
	return c.Select(subject.Selection(c.Fields()))
}

// split returns a new list of the fields of a codec that is not opaque, each with its own codec.
func (c *Codec) split() []field {
	if c.members != nil {
		return slices.Clone(c.members)
	}
	return fieldsOf(c.Type, c.rule)
}

func (c *Codec) errOpaque() error {
	return fmt.Errorf("the codec of %s treats it as a whole, and cannot reach one field", c.Type)
}

// Fieldwise returns the codec that writes t field by field: each by its codec in own, which is
// keyed by the field's index, or else by whole's rule for it. A nil whole stands for the defaults.
// An opaque whole comes back as it is, if own is empty.
//
// A whole that failed is still of use when own replaces the fields that it failed on.
func Fieldwise(t reflect.Type, whole *Codec, own map[int]*Codec) *Codec {
	var r rule
	if whole == nil {
		whole = Default(t)
		r = Default
	} else {
		r = whole.rule
	}
	if whole.rule == nil {
		if len(own) == 0 || whole.err != nil {
			return whole
		}
		return Failed(t, whole.errOpaque())
	}
	fields := fieldsOf(t, r)
	for i, f := range fields {
		if c := own[f.index]; c != nil {
			fields[i].codec = c
		}
	}
	c := newRecord(t, fields)
	c.rule = r
	return c
}
