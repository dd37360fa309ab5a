package server

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/schema"
)

// Hold implements tap.Server.
func (in *inside) Hold(p filter.Player) {
	if slot, err := in.s.slot(p); err == nil {
		in.s.roster.toHold.Put(slot, true)
	}
}

// holdPlayers runs once a collect has made its frames. Those who are to be held still get theirs,
// and then hold exactly what their audiences have.
func (s *Server) holdPlayers() {
	r := &s.roster
	for slot := range r.toHold.All() {
		p := &r.players[slot]
		if !r.isSynced(slot) {
			continue
		}
		p.ready = false
		r.setSynced(slot, false)
		s.pager.resetLink(p.link)
		s.startHolding(slot, s.viewOf(slot))
		p.holding.lostDatagrams = true
	}
	r.toHold = r.toHold[:0]
}

// doubtful returns those of a word's items that a player may lack the value of, although they have
// not changed since it began to hold them.
func (s *Server) doubtful(h *holding, t *track, w bitset.Word) uint64 {
	if !h.lostDatagrams || t.placed == 0 {
		return 0
	}
	return pickRows(w.Key, w.Bits, func(row uint32) bool { return s.audiences.all[t.items.Get(row).now].mode == schema.Acked })
}
