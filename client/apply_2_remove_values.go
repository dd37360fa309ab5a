package client

import (
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/internal/wire"
)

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
