package client

import (
	"slices"

	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/wire"
)

// setLingering puts off the frame's deletions until finishLingering, if a Net has messages to handle that may name
// those entities. Their server indexes are freed at once, since the frame's spawns may use them again.
func (c *Client) setLingering() {
	if c.inside.Between == nil {
		return
	}
	// If the frame runs resolvers, an entity with a global or custom id cannot linger: a resolver must find
	// that the last holder of the id has gone.
	resolving := slices.ContainsFunc(c.frame.Sections, func(s wire.Section) bool { return s.Number == 0 && s.Op == wire.Identify })
	ev := &c.events
	ev.going = slices.DeleteFunc(ev.going, func(g going) bool {
		l := c.localOf(g.entity)
		if resolving && l.identity != (wire.Identity{}) {
			return false
		}
		if ev.lingering == nil {
			ev.lingering = map[store.Entity]store.Entity{}
		}
		g.detached = true
		ev.lingering[l.ref] = g.entity
		ev.late = append(ev.late, g)
		c.replicas.set(l.ref.Index(), replica{})
		return true
	})
}

// finishLingering lets the Net handle the frame's messages, and then deletes the entities that lingered for them.
func (c *Client) finishLingering() {
	if between := c.inside.Between; between != nil {
		between()
		c.events.going = append(c.events.going, c.events.late...)
		c.deleteGoing()
	}
}
