package client

import (
	"slices"

	"github.com/facet/facet/internal/core/store"
)

// returnDeleted makes a new copy for each stand-in that the buffer has changed. It arrives as any
// entity does, with the values that the stand-in holds in place of a frame's.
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
		if row := c.replicas.get(s.ref.Index()).row; row != store.SkipRow { // or its resolver skipped it
			c.moveHeld(s.entity, c.entityAt(row))
			c.setOwned(row, s.owned)
			copies = append(copies, c.entityAt(row))
		}
		c.dropStandIn(s)
	}
	for _, e := range copies { // only now has each pair both of its ends
		c.eachHeld(e, func(p *part, row uint32) { c.markRecompose(p.share, row) })
	}
	c.recompose()
}

// takeDue returns the stand-ins that are due, and those that pairs join them to, since a copy is
// not whole without its pairs.
func (c *Client) takeDue() []*standIn {
	ss := &c.standIns
	ss.due = slices.DeleteFunc(ss.due, func(s *standIn) bool { return !s.due }) // the server's entity went
	for i := 0; i < len(ss.due); i++ {
		c.eachHeld(ss.due[i].entity, func(p *part, row uint32) {
			if p.share.links != nil {
				ss.noteChange(p.share.links.Source(row).Index())
				ss.noteChange(p.share.links.Target(row).Index())
			}
		})
	}
	due := ss.due
	ss.due = nil
	return due
}

// arrivalOf gives a resolver what s holds.
func (c *Client) arrivalOf(s *standIn) *arrival {
	a := &arrival{client: c, ref: s.ref, identity: s.identity, wasDeleted: true}
	c.eachHeld(s.entity, func(p *part, row uint32) {
		e, target := c.ends(p.share, row)
		if e != s.entity {
			return
		}
		id := store.Key{Def: p.share.entry.Def}
		if target != 0 {
			id.Target, id.IsPair = c.refOf(target), true
		}
		a.addPiece(id, piece{p, slices.Clone(p.received(row))})
	})
	return a
}
