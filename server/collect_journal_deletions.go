package server

import (
	"math/bits"

	"github.com/facet/facet/internal/core/bitset"
)

// grave remembers a deleted entity until the next CollectUpdates.
type grave struct {
	told, last audienceID
	// A player who is holding has this very entity if it took its state from born to before died.
	born, died uint64
}

// graves holds the deletions since the last CollectUpdates, by entity index.
type graves struct {
	died bitset.Marks // deleted, and not yet seen by binder.reap
	rows bitset.Marks // the indexes that have a grave
	at   bitset.Paged[grave]

	words bitset.Sparse // scratch
}

// reap digs the graves of the entities deleted since it last ran, and makes their items ones that
// nobody has been told of. The items stay in their audiences until they are bound again, which
// costs nothing if the index has gone to an entity like the last.
func (bn *binder) reap() {
	if bn.graves.died.Empty() {
		return
	}
	es := bn.entities
	bn.indexes = bn.graves.died.Drain(bn.indexes[:0])
	for _, w := range bn.indexes {
		bn.dig(w)
		es.stale.AddWord(w)
		for i := range es.used.Any(w) {
			if t := bn.tracks.all[i]; t.pairs == nil && t.items.Page(w.Key) != nil {
				bn.untell(t, w)
			}
		}
	}
}

// dig makes a grave for each of these deleted entities that some player may have.
func (bn *binder) dig(w bitset.Word) {
	t, holders := bn.tracks.all[existence], bn.roster.holders > 0
	items := t.items.Page(w.Key)
	if items == nil {
		return
	}
	dug, graves := bitset.Word{Key: w.Key}, bn.graves.at.Make(w.Key)
	for set := w.Bits &^ bn.graves.rows.Word(w.Key); set != 0; set &= set - 1 {
		i := bits.TrailingZeros64(set) & 63
		if it := items[i]; it.told != 0 || it.now != 0 && holders {
			dug.Bits |= 1 << i
			graves[i] = grave{told: it.told, last: it.now, died: bn.seq.next()}
		}
	}
	if holders {
		for row := range w.All() {
			if dug.Bits>>(row&63)&1 != 0 {
				graves[row&63].born = t.changedAt.Get(row)
			}
			bn.stamp(t, row)
		}
	}
	bn.graves.rows.AddWord(dug)
}

// untell makes the items of these deleted entities ones that nobody has been told of.
func (bn *binder) untell(t *track, w bitset.Word) {
	items := t.items.Page(w.Key)
	for set := w.Bits; set != 0; set &= set - 1 {
		items[bits.TrailingZeros64(set)&63].told = 0
	}
	if t.kept || t.datagrams {
		for row := range w.All() {
			bn.move(t, row, 0) // its history and its place in a page are not the next entity's
			t.forgetValue(row)
		}
	}
	if t.share != nil {
		t.stale.AddWord(w)
	}
	t.moved.AddWord(w)
	bn.tracks.wake(t)
}

// clear forgets the graves, once a collect has told of them.
func (gs *graves) clear() { gs.words = gs.rows.Drain(gs.words[:0]) }
