package adapt

import (
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/wire"
)

// The values of Unit.Local that are no field's index.
const (
	WholeValue = -1
	NotHere    = -2
)

// Unit is what one bit of a client's write stands for on the peer: a field, or a whole value.
type Unit struct {
	Writers spec.Writers
	// Piece names the unit as a piece of the peer's value. It is 0 for a whole value, and otherwise has
	// bit i+1 for the peer's field i.
	Piece uint64
	// Local is the index of the local field, WholeValue, or NotHere.
	Local int
	// Codec is of the whole local type, and reads and writes the unit in the peer's bytes.
	Codec *codec.Codec
}

// Units returns the units of a component that both ends have, as the peer numbers them. After those come the
// ones that the peer lets no client write, with spec.NoWriters. local is the component's own codec.
func (m *Match) Units(local *codec.Codec) ([]Unit, error) {
	whole, _ := m.Peer.Property("writers")
	listed, _ := m.Peer.Property("field writers")
	byField := map[string]spec.Writers{}
	for _, f := range listed.Args {
		byField[f.Name] = writersIn(f)
	}
	all := writersIn(whole)
	conversion, err := m.conversion(Value)
	if err != nil {
		return nil, err
	}
	adapted := m.Codec(Value, local)
	fields, width := conversion.Fields()
	if width == 0 || m.Peer.Has("preprocessor") || all != spec.NoWriters && width > codec.MaskFields {
		return []Unit{{Writers: all, Local: WholeValue, Codec: adapted}}, nil
	}
	var units, closed []Unit
	for _, f := range fields {
		u := Unit{Writers: max(all, byField[f.Name]), Piece: 2 << f.Index, Local: f.Local}
		if u.Writers == spec.NoWriters && f.Local < 0 || f.Index >= codec.MaskFields {
			continue
		}
		if f.Local < 0 {
			u.Local = NotHere
		}
		if u.Codec, err = adapted.Piece(wire.Subject{Fields: u.Piece}); err != nil {
			return nil, err
		}
		switch {
		case len(u.Codec.Layout) == 0:
		case u.Writers == spec.NoWriters:
			closed = append(closed, u)
		default:
			units = append(units, u)
		}
	}
	return append(units, closed...), nil
}

func writersIn(t description.Term) spec.Writers {
	switch description.List(t.Args) {
	case "owner":
		return spec.OwnerWrites
	case "viewers":
		return spec.ViewersWrite
	}
	return spec.NoWriters
}
