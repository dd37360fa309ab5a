package client

import (
	"fmt"

	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/internal/wire"
)

// rowOf returns the index of the client's entity for a server index on the stream, or
// store.SkipRow. An index that the client was never given is a fault.
func (c *Client) rowOf(index uint32) uint32 {
	known := c.replicas.get(index)
	if known.generation == 0 {
		c.faults.add(func() error { return fmt.Errorf("the server named entity index %d, which it has not sent", index) })
		return store.SkipRow
	}
	return known.row
}

func (c *Client) removeValues() {
	for i := range c.frame.Sections {
		if s := &c.frame.Sections[i]; s.Number != 0 && s.Op == wire.Remove {
			p := c.shares.find(s.Subject)
			for j := range s.IDs {
				c.removeValue(p, c.locate(p, s, j, false))
			}
		}
	}
}

// removeValue takes away the value at row, or zeroes the fields of one part of it.
func (c *Client) removeValue(p *part, row uint32) {
	sh := p.share
	if row == store.SkipRow || p.stamps.Get(row) == 0 {
		return
	}
	if !p.subject.Main() {
		c.release(p, row)
		c.markRecompose(sh, row)
		return
	}
	e, target := c.ends(sh, row)
	ev := valueEvent{share: sh, entity: e, target: target}
	sh.removed.runPlain(c, ev)
	overridden := sh.removed.runOverrides(c, ev)
	if p.stamps.Get(row) == 0 { // a hook deleted or unregistered it
		return
	}
	if !overridden {
		c.erase(sh, row)
	}
	c.release(p, row)
}

func (c *Client) erase(sh *share, row uint32) {
	if sh.links != nil {
		sh.links.Remove(row)
	} else {
		sh.rows.Remove(c.world.At(row))
	}
}

// going is an entity that is leaving the view.
type going struct {
	entity    store.Entity
	destroyed bool
	detached  bool // its index has been freed already
}

func (c *Client) findGoing() {
	for i := range c.frame.Sections {
		s := &c.frame.Sections[i]
		if s.Number != 0 || s.Op != wire.Destroy && s.Op != wire.Hide {
			continue
		}
		for _, index := range s.IDs {
			if row := c.rowOf(index); row == store.SkipRow {
				c.replicas.set(index, replica{})
			} else if l := c.replicas.locals.At(row); !l.going {
				l.going = true
				c.events.going = append(c.events.going, going{entity: c.world.At(row), destroyed: s.Op == wire.Destroy})
			}
		}
	}
}

// deleteGoing runs every deletion hook before it deletes anything, so that each hook finds the
// entities around its own.
func (c *Client) deleteGoing() {
	list := c.events.going
	refs := c.rows[:0]
	for _, g := range list {
		refs = append(refs, c.localOf(g.entity).ref.Index())
	}
	c.rows = refs
	for _, g := range list {
		c.runDeletionHooks(g)
	}
	spare := c.isMapped
	for _, g := range list {
		switch {
		case !c.isMapped(g.entity) || c.runDeletionOverrides(g.entity):
		case c.localOf(g.entity).global:
			c.eachHeld(g.entity, func(p *part, row uint32) { c.erase(p.share, row) })
		default:
			c.world.Delete(g.entity, spare)
		}
	}
	for i, g := range list {
		if c.isMapped(g.entity) {
			c.unmap(g.entity)
		}
		if !g.detached {
			c.replicas.set(refs[i], replica{})
		}
	}
	c.events.going = list[:0]
}
