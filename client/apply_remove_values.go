package client

import (
	"github.com/facet/facet/internal/core/store"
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
	c.release(p, row) // first, or a hook that deletes the copy would leave the value with its stand-in
	c.standIns.noteChange(e.Index())
	sh.removed.runPlain(c, ev)
	if overridden := sh.removed.runOverrides(c, ev); !overridden && c.concerns(ev) {
		sh.erase(e, target)
	}
}

// erase takes a component or a pair out of the world.
func (sh *share) erase(e, target store.Entity) {
	if sh.links != nil {
		sh.links.Remove(sh.links.Find(e, target))
	} else {
		sh.rows.Remove(e)
	}
}
