package server

import "github.com/facet/facet/internal/core/bitset"

// holding is what a player got from GetFull, or had when it was held: keys and a sequence
// number. Bytes queued for it would become a leak when a filter changed before it was ready.
type holding struct {
	seq  uint64
	rows []bitset.Sparse // by track; each pins its pairs
	// lostDatagrams is set if acked values may have been on their way to the player when it was held.
	lostDatagrams bool
}

// gather returns the items of these audiences, by track.
func (cu *catchUp) gather(view []audienceID) []bitset.Sparse {
	words := 0
	for _, id := range view {
		for _, l := range cu.audiences.all[id].items() {
			words += len(l.rows)
			for _, w := range l.rows {
				l.track.gathered.AddWord(w)
			}
		}
	}
	rows := make([]bitset.Sparse, len(cu.tracks.all))
	all := make(bitset.Sparse, 0, words)
	for i, t := range cu.tracks.all {
		rows[i] = t.gathered.Drain(all[len(all):])
		all = all[:len(all)+len(rows[i])]
	}
	return rows
}

// startHolding records that the player in slot has everything in these audiences.
func (cu *catchUp) startHolding(slot uint32, view []audienceID) {
	p := &cu.roster.players[slot]
	p.holding = &holding{seq: cu.seq.current, rows: cu.gather(view)}
	cu.datagrams.hasEverything(slot)
	cu.roster.holders++
	for i, t := range cu.tracks.all {
		if t.pairs != nil {
			for row := range p.holding.rows[i].All() {
				t.pairs.Pin(row)
			}
		}
	}
}

// dropHolding forgets the holding of the player in slot, if it has one.
func (cu *catchUp) dropHolding(slot uint32) {
	p := &cu.roster.players[slot]
	if p.holding == nil {
		return
	}
	cu.roster.holders--
	for i, t := range cu.tracks.all {
		if t.pairs != nil {
			for row := range p.holding.rows[i].All() {
				t.pairs.Unpin(row)
			}
		}
		if cu.roster.holders == 0 {
			t.changedAt = bitset.Paged[uint64]{}
		}
	}
	p.holding = nil
}

// has reports whether the player got the item at row, and not an earlier one in its place.
func (h *holding) has(ts *tracks, t *track, row uint32) bool {
	return h.rows[t.index].Has(row) && ts.all[existence].changedAt.Get(t.source(row)) <= h.seq
}

// changedSince returns the rows of one word that changed after seq.
func (t *track) changedSince(key uint32, seq uint64) (rows uint64) {
	if stamps := t.changedAt.Page(key); stamps != nil {
		for i, at := range stamps {
			if at > seq {
				rows |= 1 << i
			}
		}
	}
	return rows
}

// appendDifference appends the difference between what the player in slot holds and its view.
func (cu *catchUp) appendDifference(dst []byte, slot uint32, view []audienceID) []byte {
	h, now := cu.roster.players[slot].holding, cu.gather(view)
	entities := cu.tracks.all[existence]
	staying := make(bitset.Sparse, 0, len(now[existence]))
	for _, w := range now[existence] {
		staying = staying.AppendWord(w.Key, w.Bits&h.rows[existence].Word(w.Key)&^entities.changedSince(w.Key, h.seq))
	}
	tell := func(t *track, what news, among bitset.Sparse, pick func(w bitset.Word) uint64) {
		rows := cu.words[:0]
		for _, w := range among {
			rows = rows.AppendWord(w.Key, pick(w))
		}
		cu.words = rows
		cu.rows = rows.AppendMembers(cu.rows[:0])
		dst = cu.encoder.appendNews(dst, t, cu.rows, what)
		cu.sight.note(slot, t, cu.rows, what)
	}
	// onStaying returns those of the items whose entities the player keeps.
	onStaying := func(t *track, key uint32, items uint64) uint64 {
		if t.pairs == nil {
			return items & staying.Word(key)
		}
		return pickRows(key, items, func(row uint32) bool { return staying.Has(t.source(row)) })
	}
	sawEnd := func(w bitset.Word) uint64 {
		return pickRows(w.Key, w.Bits&cu.graves.rows.Word(w.Key), func(index uint32) bool {
			g := cu.graves.at.Get(index)
			return g.born <= h.seq && h.seq < g.died && cu.audiences.all[g.last].node.Value.Has(slot)
		})
	}
	tell(entities, destroyed, h.rows[existence], sawEnd)
	tell(entities, lost, h.rows[existence], func(w bitset.Word) uint64 { return w.Bits &^ staying.Word(w.Key) &^ sawEnd(w) })
	for i, t := range cu.tracks.all {
		if i != existence {
			tell(t, lost, h.rows[i], func(w bitset.Word) uint64 { return onStaying(t, w.Key, w.Bits&^now[i].Word(w.Key)) })
		}
		tell(t, gained, now[i], func(w bitset.Word) uint64 {
			stale := t.changedSince(w.Key, h.seq) | cu.doubtful(h, t, w)
			return w.Bits &^ onStaying(t, w.Key, w.Bits&h.rows[i].Word(w.Key)&^stale)
		})
	}
	return dst
}

// pickRows returns those of a word's rows for which pick returns true.
func pickRows(key uint32, rows uint64, pick func(row uint32) bool) (picked uint64) {
	for row := range (bitset.Word{Key: key, Bits: rows}).All() {
		if pick(row) {
			picked |= 1 << (row & 63)
		}
	}
	return picked
}
