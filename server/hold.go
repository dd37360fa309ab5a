package server

import (
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/schema"
)

// holdPlayers runs once a collect has made its frames. Those who are to be held still get theirs,
// and then hold exactly what their audiences have.
func (cu *catchUp) holdPlayers() {
	r := cu.roster
	for slot := range r.toHold.All() {
		p := &r.players[slot]
		if !r.isSynced(slot) {
			continue
		}
		p.ready = false
		r.setSynced(slot, false)
		cu.datagrams.restart(slot)
		cu.startHolding(slot, cu.viewOf(slot))
		p.holding.lostDatagrams = true
	}
	r.toHold = r.toHold[:0]
}

// doubtful returns those of a word's items that a player may lack the value of, although they have
// not changed since it began to hold them.
func (cu *catchUp) doubtful(h *holding, t *track, w bitset.Word) uint64 {
	if !h.lostDatagrams || t.placed == 0 {
		return 0
	}
	return pickRows(w.Key, w.Bits, func(row uint32) bool { return cu.audiences.all[t.items.Get(row).now].mode == schema.Acked })
}
