package client

import (
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/wire"
)

// share is the client's state for one component, tag or relation of the schema.
type share struct {
	// entry is the catalog's. After AdaptTo it is a copy that has the server's codec and deltas.
	entry    *catalog.Entry
	repacker *codec.Repacker // nil unless the server's values are adapted and can be converted in bulk
	table    store.Table
	rows     *store.Rows
	pairs    *store.PairRows // nil for a component
	pieces   []*piece        // the first is the whole value

	// decoded holds the values that hooks are still to get, in rows 0 to pending-1.
	decoded store.Table
	pending uint32
	// previous has, in the same rows, what each of those values replaced. It is nil until OnReplaced is called.
	previous store.Table
	// recompose has the rows of which some piece has changed.
	recompose bitset.Marks

	changed, removed valueHooks
}

// piece is a whole value of a shared id, or those of its fields that the server sends to an audience of their own.
// It records what the client has received of that piece, by row of the client's world.
type piece struct {
	index   int
	subject wire.Subject
	share   *share
	codec   *codec.Codec // nil for the whole value, since SetSerdes may still change that codec

	// stamps has the sequence number of the last write to each value that the server has given
	// this client, and 0 for all others. A pair's row is pinned while it has a stamp.
	stamps bitset.Paged[uint64]
	// history has the values as received. The world's copy is no base for a delta or for the other
	// fields, since local writes and overrides change it.
	history bitset.Paged[wire.History]
	packed  packedRows   // takes the place of history if the piece isPacked
	seen    bitset.Marks // the rows that the full state being applied lists
}

// valueCodec returns the codec that decodes the piece.
func (p *piece) valueCodec() *codec.Codec {
	if p.codec != nil {
		return p.codec
	}
	return p.share.entry.Codec
}

// shares holds the share of every id in the schema, and all of their pieces.
type shares struct {
	all     []*share // by number
	byDef   map[*store.Def]*share
	pieces  []*piece
	held    bitset.Grid // the pieces that each entity may have a component of
	touched []*share    // the shares that have rows to recompose
	words   bitset.Sparse
}

// addShares makes a share for each entry of the catalog, with one piece for its whole value.
func (c *Client) addShares() {
	ss := &c.shares
	ss.all = []*share{nil}
	ss.byDef = map[*store.Def]*share{}
	for n := 1; n <= c.catalog.Len(); n++ {
		entry := c.catalog.Entry(n)
		table := c.world.Table(entry.Def)
		sh := &share{entry: entry, table: table, rows: table.Rows(), pairs: table.Rows().Pairs, decoded: entry.Def.NewScratch()}
		ss.all = append(ss.all, sh)
		ss.byDef[entry.Def] = sh
		ss.addPiece(sh, wire.Subject{Number: n}, nil)
	}
}

func (ss *shares) addPiece(sh *share, subject wire.Subject, codec *codec.Codec) *piece {
	p := &piece{index: len(ss.pieces), subject: subject, share: sh, codec: codec}
	ss.pieces = append(ss.pieces, p)
	sh.pieces = append(sh.pieces, p)
	return p
}

// find returns the piece that a section is about, or nil.
func (ss *shares) find(subject wire.Subject) *piece {
	if subject.Number < len(ss.all) {
		for _, p := range ss.all[subject.Number].pieces {
			if p.subject.Fields == subject.Fields {
				return p
			}
		}
	}
	return nil
}
