// Package writable cuts a component that clients may write into the units that a write names, so
// that two writers of different fields do not undo each other.
package writable

import (
	"math"
	"reflect"

	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/wire"
)

// Unit is one writable field, or a whole value whose codec has no fields.
type Unit struct {
	Writers spec.Writers
	// Fields is the unit's bit in a mask of fields, or all bits for a whole value.
	Fields uint64

	field   int // or adapt.WholeValue, or adapt.NotHere
	codec   *codec.Codec
	adapted bool // the codec writes another schema's bytes
}

// Component is a shared component's units, of which there are at most 64.
type Component struct {
	Entry *catalog.Entry
	Units []Unit
}

// All returns the writable components of a frozen catalog, by number; the others are nil.
func All(c *catalog.Catalog) []*Component {
	all := make([]*Component, c.Len()+1)
	for n := 1; n <= c.Len(); n++ {
		if entry := c.Entry(n); entry.Writable() {
			all[n] = &Component{entry, unitsOf(entry)}
		}
	}
	return all
}

func unitsOf(entry *catalog.Entry) (units []Unit) {
	whole := entry.Codec
	if whole.Fields() == 0 || entry.Writers(-1) != spec.NoWriters && entry.Def.Type.NumField() > codec.MaskFields {
		return []Unit{{Writers: entry.Writers(-1), Fields: math.MaxUint64, field: adapt.WholeValue, codec: whole}}
	}
	for i := range min(entry.Def.Type.NumField(), codec.MaskFields) {
		if c, err := whole.Select(1 << i); err == nil && len(c.Layout) > 0 && entry.Writers(i) != spec.NoWriters {
			units = append(units, Unit{Writers: entry.Writers(i), Fields: 1 << i, field: i, codec: c})
		}
	}
	return units
}

// Append appends the unit's part of v.
func (u *Unit) Append(dst []byte, v reflect.Value) ([]byte, error) { return u.codec.Append(dst, v) }

// Read takes what Append wrote from r.
func (u *Unit) Read(r *wire.Reader) []byte { return r.Bytes(u.codec.Layout.Length(r.Peek())) }

// Overlay replaces the unit's part of v. After an error, v is as it was.
func (u *Unit) Overlay(v reflect.Value, data []byte) error {
	fresh := reflect.New(v.Type()).Elem()
	if err := u.codec.Decode(data, fresh); err != nil {
		return err
	}
	u.Of(v).Set(u.Of(fresh))
	return nil
}

// Of returns the unit's part of v.
func (u *Unit) Of(v reflect.Value) reflect.Value {
	if u.field < 0 {
		return v
	}
	return v.Field(u.field)
}
