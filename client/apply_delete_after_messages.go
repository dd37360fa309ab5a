package client

import (
	"slices"

	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/wire"
)

// setLingering keeps the going entities until finishLingering, if the game layer has messages to
// handle that may name them. Their indexes are free for the frame's spawns meanwhile.
func (c *Client) setLingering() {
	if c.taps.Between == nil {
		return
	}
	// A resolver must find the last holder of its key gone.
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

func (c *Client) finishLingering() {
	if between := c.taps.Between; between != nil {
		between()
		c.events.going = append(c.events.going, c.events.late...)
		c.deleteGoing()
	}
}
