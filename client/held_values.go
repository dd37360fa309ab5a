package client

import (
	"cmp"

	"github.com/facet/facet/internal/core/store"
)

// hold records that the buffer with sequence number seq wrote the value at row. A value is held from its first
// write until release.
func (c *Client) hold(p *piece, row uint32, seq uint64) {
	stamp := p.stamps.At(row)
	switch {
	case *stamp != 0:
	case p.share.pairs != nil:
		p.share.pairs.Pin(row)
	default:
		c.shares.held.Add(row, p.index)
	}
	*stamp = seq
}

// release forgets the value at row, and leaves the world's copy alone.
func (c *Client) release(p *piece, row uint32) {
	if p.stamps.Get(row) == 0 {
		return
	}
	*p.stamps.At(row) = 0
	if p.history.Page(row>>6) != nil {
		p.history.At(row).Release()
	}
	if p.share.pairs != nil {
		p.share.pairs.Unpin(row)
	} else {
		c.shares.held.Remove(row, p.index)
	}
}

// asOf implements access.Client.AsOf. An absent piece is as new as the last reliable frame, since only those
// frames add and remove pieces.
func (c *Client) asOf(e store.Entity, def *store.Def, fields uint64) (seq uint64) {
	pieces := c.shares.byDef[def].pieces
	if whole := pieces[0].stamps.Get(e.Index()); whole != 0 {
		return whole
	}
	for _, p := range pieces[1:] {
		if p.subject.Selection(fields) != 0 {
			seq = max(seq, cmp.Or(p.stamps.Get(e.Index()), c.last))
		}
	}
	return cmp.Or(seq, c.last)
}

// ends returns the entity that has the value at row, and a pair's target.
func (c *Client) ends(sh *share, row uint32) (e, target store.Entity) {
	if sh.pairs == nil {
		return c.entityAt(row), 0
	}
	return sh.pairs.Source(row), sh.pairs.Target(row)
}

// eachHeld calls fn for every replicated value on e, and every replicated pair that points at it.
func (c *Client) eachHeld(e store.Entity, fn func(p *piece, row uint32)) {
	for i := range c.shares.held.Row(e.Index()) {
		fn(c.shares.pieces[i], e.Index())
	}
	for rows := range c.world.TablesOf(e) {
		if rows.Pairs == nil || c.shares.byDef[rows.Def] == nil {
			continue
		}
		visit := func(row uint32) bool {
			for _, p := range c.shares.byDef[rows.Def].pieces {
				if p.stamps.Get(row) != 0 {
					fn(p, row)
				}
			}
			return true
		}
		rows.Pairs.From(e)(visit)
		rows.Pairs.To(e)(func(row uint32) bool { return rows.Pairs.Source(row) == e || visit(row) }) // From has visited a pair of e with itself
	}
}
