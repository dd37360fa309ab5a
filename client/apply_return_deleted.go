package client

import (
	"slices"

	"github.com/facet/facet/internal/core/store"
)

// returnDeleted makes a new copy for each stand-in that the buffer has changed. The copy goes through its resolver
// and hooks like any new entity, but its values come from the stand-in and not from the frame.
func (c *Client) returnDeleted() {
	returning := c.takeDue()
	if len(returning) == 0 {
		return
	}
	c.arrivals.named = make(map[uint32]*arrival, len(returning))
	c.arrivals.indexed = true
	var order []*arrival
	for _, s := range returning {
		a := c.arrivalOf(s)
		c.arrivals.named[s.ref.Index()] = a
		c.replicas.set(s.ref.Index(), replica{s.ref.Generation(), store.SkipRow})
		order = append(order, a)
	}
	c.resolveArrivals(order)

	var copies []store.Entity
	for _, s := range returning {
		if row := c.replicas.get(s.ref.Index()).row; row != store.SkipRow { // SkipRow: its resolver skipped it
			c.moveHeld(s.entity, c.entityAt(row))
			c.setOwned(row, s.owned)
			copies = append(copies, c.entityAt(row))
		}
		c.dropStandIn(s)
	}
	for _, e := range copies { // a loop of its own, since a pair needs the copies at both ends
		c.eachHeld(e, func(p *piece, row uint32) { c.markRecompose(p.share, row) })
	}
	c.recompose()
}

// takeDue returns the stand-ins that are due, and those that pairs join them to, since a copy is
// not whole without its pairs.
func (c *Client) takeDue() []*standIn {
	ss := &c.standIns
	ss.due = slices.DeleteFunc(ss.due, func(s *standIn) bool { return !s.due }) // dropped with the server's entity
	for i := 0; i < len(ss.due); i++ {
		c.eachHeld(ss.due[i].entity, func(p *piece, row uint32) {
			if p.share.pairs != nil {
				ss.noteChange(p.share.pairs.Source(row).Index())
				ss.noteChange(p.share.pairs.Target(row).Index())
			}
		})
	}
	due := ss.due
	ss.due = nil
	return due
}

// arrivalOf returns an arrival with the values that s holds, for a resolver to read.
func (c *Client) arrivalOf(s *standIn) *arrival {
	a := &arrival{client: c, ref: s.ref, identity: s.identity, wasDeleted: true}
	c.eachHeld(s.entity, func(p *piece, row uint32) {
		e, target := c.ends(p.share, row)
		if e != s.entity {
			return
		}
		id := store.Key{Def: p.share.entry.Def}
		if target != 0 {
			id.Target, id.IsPair = c.refOf(target), true
		}
		a.addValue(id, pieceValue{p, slices.Clone(p.received(row))})
	})
	return a
}
