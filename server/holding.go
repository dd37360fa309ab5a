package server

import (
	"github.com/facet/facet/internal/bitset"
)

// holding is what a player got from GetFull: keys and a sequence number. Bytes queued for it
// would become a leak when a filter changed before it was ready.
type holding struct {
	seq  uint64
	rows []bitset.Sparse // by track; each pins its pairs
}

// gather returns the items of these audiences, by track.
func (s *Server) gather(view []audienceID) []bitset.Sparse {
	words := 0
	for _, id := range view {
		for _, l := range s.audiences.all[id].lists {
			words += len(l.rows)
			for _, w := range l.rows {
				l.track.gathered.AddWord(w)
			}
		}
	}
	rows, all := make([]bitset.Sparse, len(s.tracks.all)), make(bitset.Sparse, 0, words)
	for i, t := range s.tracks.all {
		rows[i] = t.gathered.Drain(all[len(all):])
		all = all[:len(all)+len(rows[i])]
	}
	return rows
}

func (s *Server) startHolding(slot uint32, view []audienceID) {
	p := &s.roster.players[slot]
	p.holding, p.last, p.link.since = &holding{s.seq, s.gather(view)}, s.seq, s.seq
	s.roster.holders++
	for i, t := range s.tracks.all {
		if t.links != nil {
			for row := range p.holding.rows[i].All() {
				t.links.Pin(row)
			}
		}
	}
}

func (s *Server) dropHolding(p *player) {
	if p.holding == nil {
		return
	}
	s.roster.holders--
	for i, t := range s.tracks.all {
		if t.links != nil {
			for row := range p.holding.rows[i].All() {
				t.links.Unpin(row)
			}
		}
		if s.roster.holders == 0 {
			t.changedAt = bitset.Paged[uint64]{}
		}
	}
	p.holding = nil
}

// holds reports whether the player got the item at row, and not an earlier one in its place.
func (s *Server) holds(h *holding, t *track, row uint32) bool {
	return h.rows[t.index].Has(row) && s.tracks.all[existence].changedAt.Get(t.source(row)) <= h.seq
}

// appendCatchUp appends the difference between what the player in slot holds and its view.
func (s *Server) appendCatchUp(dst []byte, slot uint32, view []audienceID) []byte {
	h, now := s.roster.players[slot].holding, s.gather(view)
	entities := s.tracks.all[existence]
	stays := func(index uint32) bool { return now[existence].Has(index) && s.holds(h, entities, index) }
	tell := func(t *track, what news, among bitset.Sparse, pick func(row uint32) bool) {
		rows := s.coder.rows[:0]
		for row := range among.All() {
			if pick(row) {
				rows = append(rows, row)
			}
		}
		s.coder.rows = rows
		dst = s.appendNews(dst, t, rows, what)
	}
	sawEnd := func(index uint32) bool {
		g := s.graves.at.Get(index)
		return s.graves.rows.Has(index) && g.born <= h.seq && h.seq < g.died && s.audiences.all[g.last].node.Value.Has(slot)
	}
	tell(entities, destroyed, h.rows[existence], sawEnd)
	tell(entities, lost, h.rows[existence], func(index uint32) bool { return !stays(index) && !sawEnd(index) })
	for i, t := range s.tracks.all {
		if i != existence {
			tell(t, lost, h.rows[i], func(row uint32) bool { return !now[i].Has(row) && stays(t.source(row)) })
		}
		tell(t, gained, now[i], func(row uint32) bool { return !s.holds(h, t, row) || t.changedAt.Get(row) > h.seq })
	}
	return dst
}
