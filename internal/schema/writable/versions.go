package writable

import (
	"math"
	"reflect"

	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/schema/spec"
)

// AdaptTo returns a client's component with the number and the units that it has on the adapter's server, or
// with nil c itself. It has no units if the server lacks it.
func (c *Component) AdaptTo(adapter *adapt.Adapter) (*Component, error) {
	if adapter == nil {
		return c, nil
	}
	m := adapter.Local(manifest.Component, c.Entry.Def.Name)
	entry := *c.Entry
	entry.Number = m.PeerIndex + 1
	adapted := &Component{Entry: &entry}
	if m.Peer == nil {
		return adapted, nil
	}
	units, err := m.Units(entry.Codec)
	for _, u := range units {
		unit := Unit{Writers: u.Writers, Fields: u.Piece >> 1, field: u.Local, codec: u.Codec, adapted: true}
		if u.Piece == 0 {
			unit.Fields = math.MaxUint64
		}
		if u.Local >= 0 && entry.Writers(u.Local) == spec.NoWriters { // the game does not expect its changes to be sent
			unit.field = adapt.NotHere
		}
		adapted.Units = append(adapted.Units, unit)
	}
	return adapted, err
}

// IsForeign reports whether the unit is the server's alone to write. It only keeps its place among the units.
func (u *Unit) IsForeign() bool { return u.field == adapt.NotHere }

// Base returns an encoding of the unit as AppendOver takes it.
func (u *Unit) Base(data []byte) codec.Encoded {
	switch {
	case !u.adapted || len(data) == 0:
		return nil
	case u.field == adapt.WholeValue:
		return codec.Encoded{{Data: string(data)}}
	}
	return codec.Encoded{{Fields: u.Fields << 1, Data: string(data)}}
}

// AppendOver is Append, except that what v's type lacks of the server's is taken from base.
func (u *Unit) AppendOver(dst []byte, base codec.Encoded, v reflect.Value) ([]byte, error) {
	if base == nil {
		return u.Append(dst, v)
	}
	return u.codec.AppendOver(dst, base, v)
}
