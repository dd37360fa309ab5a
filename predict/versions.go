package predict

import (
	"reflect"
	"slices"

	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/manifest"
)

// Formerly lists an input's earlier names, as schema.Formerly does a component's.
func Formerly(names ...string) InputOption {
	names = slices.Clone(names)
	return inputOption(func(d *declaration) error { return d.Rename(names) })
}

// FieldFormerly lists the earlier names of one of an input's own fields.
func FieldFormerly(field string, names ...string) InputOption {
	names = slices.Clone(names)
	return inputOption(func(d *declaration) error { return d.RenameField(d.codec.Type, field, names) })
}

// Adapt implements clientside.Timeline.
func (t *clientHalf) Adapt() {
	adapter := t.client.Adapter
	t.outgoing = slices.Clone(t.channels)
	for _, c := range t.channels {
		c.adapt(adapter)
	}
	t.outgoing = slices.DeleteFunc(t.outgoing, func(c channel) bool { return c.serverNumber() < 0 })
	slices.SortFunc(t.outgoing, func(a, b channel) int { return a.serverNumber() - b.serverNumber() })
	for _, s := range t.states {
		s.adapt()
	}
}

func (c *inputs[I]) serverNumber() int { return c.onServer }

// keepSet keeps the value that use has just taken, for a later server of another schema.
func (c *inputs[I]) keepSet(v I) {
	if c.sending == c.declared.codec && c.onServer >= 0 {
		c.lastSet = append(c.lastSet[:0], c.bytes...)
	} else {
		c.lastSet = c.encode(c.lastSet[:0], v)
	}
}

// adapt carries the last Set over to the server's codec. If it does not fit, the input is zero until the next.
func (c *inputs[I]) adapt(adapter *adapt.Adapter) {
	c.sending = c.declared.codec
	c.onServer = c.index
	if adapter != nil {
		m := adapter.Local(c.declared.Kind, c.declared.Name)
		c.onServer = m.PeerIndex
		if m.Peer != nil {
			c.sending = m.Codec(adapt.Value, c.declared.codec)
		}
	}
	var zero I
	c.current = zero
	c.bytes = nil
	if c.lastSet != nil && c.decode(c.declared.codec, c.lastSet) {
		_ = c.use(c.scratch, maxInput)
	}
}

// adapt has the client keep and round the state as the server's codec does. It keeps its own codec where it cannot
// make up a field of the server's, such as a quaternion.
func (s *state) adapt() {
	own := s.t.client.Catalog.Find(s.def)
	s.onClient = own
	adapter := s.t.client.Adapter
	if adapter == nil {
		return
	}
	m := adapter.Local(manifest.Component, s.def.Name)
	if m.Peer == nil {
		return
	}
	adapted := *own
	adapted.Codec = m.Codec(adapt.Value, own.Codec)
	if _, err := adapted.Codec.Append(nil, reflect.New(s.def.Type).Elem()); err == nil {
		s.onClient = &adapted
	}
}
