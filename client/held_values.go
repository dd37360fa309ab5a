package client

import (
	"cmp"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/wire"
)

// share is one id of the schema.
type share struct {
	entry *catalog.Entry
	table store.Table
	rows  *store.Rows
	links *store.Links // nil for a component
	parts []*part      // the whole value's first

	// decoded holds the values that hooks are still to get, in rows 0 to pending-1.
	decoded store.Table
	pending uint32
	// recompose has the rows of which some part has changed.
	recompose bitset.Marks

	changed, removed valueHooks
}

// part is a value, or those of its fields that the server sends to an audience of their own. Its
// rows are those of the client's world.
type part struct {
	index   int
	subject wire.Subject
	share   *share
	codec   *codec.Codec // nil for the whole value, whose codec may yet be changed

	// stamps has the sequence number of the last write to each value that the server has given
	// this client, and 0 for all others. Each pins its pair.
	stamps bitset.Paged[uint64]
	// history has the values as received. The world's copy is no base for a delta or for the other
	// fields, since local writes and overrides change it.
	history bitset.Paged[wire.History]
	packed  packedRows   // in place of history, where isPacked
	seen    bitset.Marks // in the full state being applied
}

func (p *part) coder() *codec.Codec {
	if p.codec != nil {
		return p.codec
	}
	return p.share.entry.Codec
}

type shares struct {
	all     []*share // by number
	byDef   map[*store.Def]*share
	parts   []*part
	held    bitset.Grid // the parts that each entity may have a component of
	touched []*share    // that have rows to recompose
	words   bitset.Sparse
}

func (c *Client) addShares() {
	ss := &c.shares
	ss.all = []*share{nil}
	ss.byDef = map[*store.Def]*share{}
	for n := 1; n <= c.catalog.Len(); n++ {
		entry := c.catalog.Entry(n)
		table := c.world.Table(entry.Def)
		sh := &share{entry: entry, table: table, rows: table.Rows(), links: table.Rows().Links, decoded: entry.Def.NewScratch()}
		ss.all = append(ss.all, sh)
		ss.byDef[entry.Def] = sh
		ss.addPart(sh, wire.Subject{Number: n}, nil)
	}
}

func (ss *shares) addPart(sh *share, subject wire.Subject, codec *codec.Codec) *part {
	p := &part{index: len(ss.parts), subject: subject, share: sh, codec: codec}
	ss.parts = append(ss.parts, p)
	sh.parts = append(sh.parts, p)
	return p
}

// find returns the part that a section is about, or nil.
func (ss *shares) find(subject wire.Subject) *part {
	if subject.Number < len(ss.all) {
		for _, p := range ss.all[subject.Number].parts {
			if p.subject.Fields == subject.Fields {
				return p
			}
		}
	}
	return nil
}

// hold records a write at seq to the value at row.
func (c *Client) hold(p *part, row uint32, seq uint64) {
	stamp := p.stamps.At(row)
	switch {
	case *stamp != 0:
	case p.share.links != nil:
		p.share.links.Pin(row)
	default:
		c.shares.held.Add(row, p.index)
	}
	*stamp = seq
}

// release forgets the value at row, and leaves the world's copy alone.
func (c *Client) release(p *part, row uint32) {
	if p.stamps.Get(row) == 0 {
		return
	}
	*p.stamps.At(row) = 0
	if p.history.Page(row>>6) != nil {
		p.history.At(row).Release()
	}
	if p.share.links != nil {
		p.share.links.Unpin(row)
	} else {
		c.shares.held.Remove(row, p.index)
	}
}

// asOf is tap.Client.AsOf. That a piece is absent is as of the last frame, since only frames add and remove.
func (c *Client) asOf(e store.Entity, def *store.Def, fields uint64) (seq uint64) {
	parts := c.shares.byDef[def].parts
	if whole := parts[0].stamps.Get(e.Index()); whole != 0 {
		return whole
	}
	for _, p := range parts[1:] {
		if p.subject.Selection(fields) != 0 {
			seq = max(seq, cmp.Or(p.stamps.Get(e.Index()), c.last))
		}
	}
	return cmp.Or(seq, c.last)
}

// ends returns the entity that has the value at row, and a pair's target.
func (c *Client) ends(sh *share, row uint32) (e, target store.Entity) {
	if sh.links == nil {
		return c.entityAt(row), 0
	}
	return sh.links.Source(row), sh.links.Target(row)
}

// eachHeld calls fn for every replicated value on e, and every replicated pair that points at it.
func (c *Client) eachHeld(e store.Entity, fn func(p *part, row uint32)) {
	for i := range c.shares.held.Row(e.Index()) {
		fn(c.shares.parts[i], e.Index())
	}
	for rows := range c.world.TablesOf(e) {
		if rows.Links == nil || c.shares.byDef[rows.Def] == nil {
			continue
		}
		visit := func(row uint32) bool {
			for _, p := range c.shares.byDef[rows.Def].parts {
				if p.stamps.Get(row) != 0 {
					fn(p, row)
				}
			}
			return true
		}
		rows.Links.From(e)(visit)
		rows.Links.To(e)(func(row uint32) bool { return rows.Links.Source(row) == e || visit(row) }) // a pair with itself once
	}
}
