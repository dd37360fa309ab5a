// Package access lets Facet's higher packages reach into its lower ones without widening the public
// API. A public type embeds a Point, whose only method is unexported.
package access

import (
	"reflect"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
)

// Point holds what Of returns.
type Point[T any] struct{ inside T }

// NewPoint returns a Point of inside.
func NewPoint[T any](inside T) Point[T] { return Point[T]{inside} }

func (p Point[T]) open() T { return p.inside }

// Of returns what the Point in a public value holds.
func Of[T any](public interface{ open() T }) T { return public.open() }

// Server is the inside of a server.Server.
type Server interface {
	Catalog() *catalog.Catalog
	Graph() *graph.Graph
	// Seq returns the sequence number of the last collect.
	Seq() uint64
	// Last returns that of p's last reliable frame.
	Last(p filter.Player) uint64
	// Hold makes p not ready once it has had its frame from the next CollectUpdates. Unlike after
	// PausePlayer, MarkPlayerReady then brings it only what has changed, and its acked values, in a
	// frame that no datagram precedes.
	Hold(p filter.Player)
	// Crowded reports whether the last CollectUnreliable held something back from p.
	Crowded(p filter.Player) bool
	// Shown reports whether p is shown e's component now, and which of its fields p is not.
	Shown(p filter.Player, e store.Entity, def *store.Def) (shown bool, hidden uint64)
	// Showing is Shown for a pair too, with the mode that it travels in, or 0 if it is not shown.
	Showing(p filter.Player, e store.Entity, id store.Key) (mode schema.Mode, hidden uint64)
	// Identity returns e's global and custom ids.
	Identity(e store.Entity) wire.Identity
	// Measure adds the bytes of one of this server's buffers to sizes, lengthened if need be. A
	// component's go at its number. The rest go at 0: the header, entities coming, going and changing
	// owner, and whatever cannot be read.
	Measure(sizes []int, buf []byte) []int
	// OnHandover runs fn, which must not change the world, when an entity changes owner.
	OnHandover(fn func(store.Entity))
}

// Client is the inside of a client.Client.
type Client struct {
	Catalog *catalog.Catalog
	// Applying is the header of the buffer whose values are being written, or were last. It does not
	// date a value: one that travels in pieces may hold some from a later buffer, and some from an earlier.
	Applying wire.Header
	// AsOf returns the sequence number of the buffer that some fields of e's incoming value are
	// from. fields has bit i set for field i.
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
