package client

import (
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/codec"
)

// packedRows holds values of one size as bytes, by row. It takes memory 64 rows at a time.
type packedRows struct{ pages [][]byte }

// from returns the rest of row's page, starting with row's value.
func (r *packedRows) from(row uint32, size int) []byte {
	key := int(row >> 6)
	r.pages = bitset.Extend(r.pages, key+1)
	if r.pages[key] == nil {
		r.pages[key] = make([]byte, 64*size)
	}
	return r.pages[key][int(row&63)*size:]
}

// scatter sets rows from values, and skips store.SkipRow. It copies neighbours together.
func (r *packedRows) scatter(rows []uint32, values []byte) {
	size := len(values) / len(rows)
	for start := 0; start < len(rows); {
		end := start + 1
		for end < len(rows) && rows[end] == rows[end-1]+1 && rows[end]&63 != 0 {
			end++
		}
		if rows[start] != store.SkipRow {
			copy(r.from(rows[start], size), values[start*size:end*size])
		}
		start = end
	}
}

// isPacked reports whether the piece is a whole value whose encoding is its memory or can be repacked into
// that, and has no deltas.
func (p *piece) isPacked() bool {
	return p.codec == nil && (p.share.entry.Codec.Flat || p.share.repacker != nil) && !p.share.entry.Delta
}

// keeps reports whether p's values must be kept as they were received. A piece of a value is needed again when
// another of its pieces changes, and any value is needed when an entity that the game deleted returns.
func (c *Client) keeps(p *piece) bool { return p.codec != nil || c.standIns.enabled }

// keep records the value just received at row.
func (c *Client) keep(p *piece, row uint32, data []byte) {
	switch {
	case !c.keeps(p):
	case p.share.entry.Delta: // every version is in the history already
	case p.isPacked():
		copy(p.packed.from(row, len(data)), data)
	default:
		history := p.history.At(row)
		history.Clear()
		history.Add(c.frame.Seq, data)
	}
}

// received returns the newest encoding of a value that is held and kept.
func (p *piece) received(row uint32) []byte {
	if p.isPacked() {
		size := p.share.entry.Codec.Size()
		return p.packed.from(row, size)[:size]
	}
	return p.history.At(row).Newest()
}

// receivedPieces implements access.Client.Received.
func (c *Client) receivedPieces(e store.Entity, def *store.Def) (pieces codec.Encoded) {
	for _, p := range c.shares.byDef[def].pieces {
		if p.stamps.Get(e.Index()) != 0 && c.keeps(p) && !c.interrupted {
			pieces = append(pieces, codec.Piece{Fields: p.subject.Fields, Data: string(p.received(e.Index()))})
		}
	}
	return pieces
}

// moveHeld moves the client's records of one entity's values to another entity, with those of the pairs from and
// to it. It changes no value in the world.
func (c *Client) moveHeld(from, to store.Entity) {
	renamed := func(e store.Entity) store.Entity {
		if e == from {
			return to
		}
		return e
	}
	c.eachHeld(from, func(p *piece, row uint32) {
		moved := to.Index()
		if pairs := p.share.pairs; pairs != nil {
			moved = pairs.Place(renamed(pairs.Source(row)), renamed(pairs.Target(row)))
		}
		c.hold(p, moved, p.stamps.Get(row))
		if p.isPacked() {
			copy(p.received(moved), p.received(row))
		} else {
			here, there := p.history.At(row), p.history.At(moved)
			*here, *there = *there, *here
		}
		c.release(p, row)
	})
}
