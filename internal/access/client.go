package access

import (
	"reflect"

	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/adapt"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/wire"
)

// Client is the inside of a client.Client.
type Client struct {
	Catalog *catalog.Catalog
	// Adapter is how the server's schema differs, as of the last AdaptTo. It is nil while the two are equal.
	Adapter *adapt.Adapter
	// Received returns a component of e in the server's own bytes. It needs ReturnDeleted.
	Received func(e store.Entity, def *store.Def) codec.Encoded
	// Applying is the header of the buffer whose values are being written, or were last. It does not
	// date a value: one that travels in pieces may hold some from a later buffer, and some from an earlier.
	Applying wire.Header
	// AsOf returns the sequence number of the buffer that some fields of e's incoming value are
	// from. fields has bit i set for field i, as the server numbers them.
	AsOf func(e store.Entity, def *store.Def, fields uint64) uint64
	// Incoming sees each decoded value of a component before it is written, and may change it. The
	// value replaces all that came before it, whatever their buffers. It must not change the world.
	Incoming map[*store.Def][]func(e store.Entity, v reflect.Value)
	// ReturnDeleted has a copy that the game deletes return when the server next sends anything about
	// it. The client then keeps each value as it was received. Set it before the first full state.
	ReturnDeleted bool
	// Between, while it is set, runs after a frame's values and hooks and before its deletions.
	Between func()
	// Identified, if it is set, hears of each entity that arrives with a global or custom id.
	Identified func(e store.Entity, id wire.Identity)
	// Later runs fn once the buffer being applied is in the world, before its other hooks.
	Later func(fn func())
}

// Intercept adds fn to Incoming.
func (c *Client) Intercept(def *store.Def, fn func(e store.Entity, v reflect.Value)) {
	if c.Incoming == nil {
		c.Incoming = map[*store.Def][]func(store.Entity, reflect.Value){}
	}
	c.Incoming[def] = append(c.Incoming[def], fn)
}
