package codec

import (
	"reflect"
	"slices"

	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/wire"
)

// maxParts is the number of parts beyond which neighbouring fixed ones are merged. A delta spends
// a bit on every part, changed or not.
const maxParts = 64

// compose returns the codec that applies r to each field of a struct or element of an array.
func compose(t reflect.Type, r rule) *Codec {
	if t.Kind() == reflect.Array {
		return newArray(t, r(t.Elem()))
	}
	c := newRecord(t, fieldsOf(t, r))
	c.rule = r
	return c
}

// field is one field of a struct that is sent.
type field struct {
	index int
	name  string
	codec *Codec
}

func fieldsOf(t reflect.Type, r rule) []field {
	var fields []field
	for i := range t.NumField() {
		switch f := t.Field(i); {
		case !Sent(f):
		case reachable(f):
			fields = append(fields, field{i, f.Name, r(f.Type)})
		default:
			fields = append(fields, field{i, f.Name, Failed(f.Type, errUnexported)})
		}
	}
	return fields
}

// record writes fields one after another.
type record []field

func newRecord(t reflect.Type, fields []field) *Codec {
	flat, total := true, true
	described := unsent(t)
	layouts := make([]wire.Layout, len(fields))
	for i, f := range fields {
		if f.codec.err != nil {
			return Failed(t, inField(f.name, f.codec.err))
		}
		layouts[i] = f.codec.Layout
		flat = flat && f.codec.Flat
		total = total && f.codec.Total
		described[f.index] = description.New(f.name, f.codec.Description)
	}
	c := newCodec(t, description.New("struct", described...), record(fields), joined(layouts)...)
	c.Total = total
	c.members = fields
	return c.flatIf(flat && c.size == int(t.Size()))
}

// joined returns the layout of a struct whose fields have these.
func joined(fields []wire.Layout) wire.Layout {
	layout := slices.Concat(fields...)
	if len(layout) > maxParts {
		layout = nil
		for _, f := range fields {
			layout = append(layout, merged(f, 1, max(1, maxParts/len(fields)))...)
		}
	}
	return layout
}

// unsent returns a "_" for each field of t. The caller replaces those of the fields that are sent. The others keep
// their places, because a selection counts fields and both ends must count alike.
func unsent(t reflect.Type) []description.Term {
	return slices.Repeat([]description.Term{description.New("_")}, t.NumField())
}

func (r record) write(dst []byte, v reflect.Value) (_ []byte, err error) {
	for _, f := range r {
		if dst, err = f.codec.coder.write(dst, v.Field(f.index)); err != nil {
			return nil, inField(f.name, err)
		}
	}
	return dst, nil
}

func (r record) read(src []byte, into reflect.Value) (_ []byte, err error) {
	for _, f := range r {
		if src, err = f.codec.coder.read(src, into.Field(f.index)); err != nil {
			return nil, inField(f.name, err)
		}
	}
	return src, nil
}

// array writes elements one after another.
type array struct{ elem coder }

func newArray(t reflect.Type, elem *Codec) *Codec {
	switch {
	case elem.err != nil:
		return Failed(t, within("[]", elem.err))
	case t.Size() > MaxSize:
		return failf(t, "%s is over the limit of %d bytes", t, MaxSize)
	}
	described := description.New("array", description.Int(t.Len()), elem.Description)
	c := newCodec(t, described, array{elem.coder}, merged(elem.Layout, t.Len(), maxParts)...)
	c.Total = elem.Total
	return c.flatIf(elem.Flat)
}

func (a array) write(dst []byte, v reflect.Value) (_ []byte, err error) {
	for i := range v.Len() {
		if dst, err = a.elem.write(dst, v.Index(i)); err != nil {
			return nil, inElement(i, err)
		}
	}
	return dst, nil
}

func (a array) read(src []byte, into reflect.Value) (_ []byte, err error) {
	for i := range into.Len() {
		if src, err = a.elem.read(src, into.Index(i)); err != nil {
			return nil, inElement(i, err)
		}
	}
	return src, nil
}

// merged repeats parts, and joins runs of fixed ones in groups just large enough to meet the
// limit. Parts of other kinds cannot be joined, so they may exceed it.
func merged(parts wire.Layout, repeat, limit int) wire.Layout {
	group := (len(parts)*repeat + limit - 1) / limit
	var out wire.Layout
	room := 0
	for range repeat {
		for _, p := range parts {
			switch {
			case p.Kind != wire.Fixed:
				out = append(out, p)
				room = 0
			case room == 0:
				out = append(out, p)
				room = group - 1
			default:
				out[len(out)-1].Size += p.Size
				room--
			}
		}
	}
	return out
}
