package server

import (
	"math/bits"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
)

// grave remembers a deleted entity until the next CollectUpdates.
type grave struct {
	told, last audienceID
	// A player who is holding has this very entity if it took its state from born to before died.
	born, died uint64
}

type graves struct {
	died bitset.Marks // not yet reaped
	rows bitset.Marks // that have a grave
	at   bitset.Paged[grave]
}

// reap digs the graves of the entities deleted since it last ran, and makes their items ones that
// nobody has been told of. The items stay in their audiences until they are bound again, which
// costs nothing if the index has gone to an entity like the last.
func (s *Server) reap() {
	if s.graves.died.Empty() {
		return
	}
	es := &s.entities
	es.words = s.graves.died.Drain(es.words[:0])
	for _, w := range es.words {
		s.dig(w)
		es.stale.AddWord(w)
		for i := range es.used.Any(w) {
			if t := s.tracks.all[i]; t.links == nil && t.items.Page(w.Key) != nil {
				s.untell(t, w)
			}
		}
	}
}

func (s *Server) dig(w bitset.Word) {
	t, holders := s.tracks.all[existence], s.roster.holders > 0
	items := t.items.Page(w.Key)
	if items == nil {
		return
	}
	dug, graves := bitset.Word{Key: w.Key}, s.graves.at.Make(w.Key)
	for set := w.Bits &^ s.graves.rows.Word(w.Key); set != 0; set &= set - 1 {
		i := bits.TrailingZeros64(set) & 63
		if it := items[i]; it.told != 0 || it.now != 0 && holders {
			dug.Bits |= 1 << i
			graves[i] = grave{told: it.told, last: it.now, died: s.seq + 1}
		}
	}
	if holders {
		for row := range w.All() {
			if dug.Bits>>(row&63)&1 != 0 {
				graves[row&63].born = t.changedAt.Get(row)
			}
			s.stamp(t, row)
		}
	}
	s.graves.rows.AddWord(dug)
}

func (s *Server) untell(t *track, w bitset.Word) {
	items := t.items.Page(w.Key)
	for set := w.Bits; set != 0; set &= set - 1 {
		items[bits.TrailingZeros64(set)&63].told = 0
	}
	if t.kept || t.datagrams {
		for row := range w.All() {
			s.move(t, row, 0) // its history and its place in a page are not the next entity's
			t.forgetValue(row)
		}
	}
	if t.share != nil {
		t.stale.AddWord(w)
	}
	t.moved.AddWord(w)
	s.tracks.wake(t)
}

// Deleting implements store.Watcher. It forgets what the game said about each entity, since the
// index may be another's before the next collect.
func (j journal) Deleting(doomed []store.Entity) {
	s, es := j.Server, &j.entities
	for _, e := range doomed {
		// Its last filter decides who learns that it was destroyed.
		if es.followParents || es.stale.Has(e.Index()) {
			s.bindEntities()
		}
	}
	for _, e := range doomed {
		row := e.Index()
		if page := es.records.Page(row >> 6); page != nil { // or none near it was ever networked
			s.graves.died.Add(row)
			s.hold(&page[row&63].filter, nil)
			if page[row&63].owner != 0 {
				s.handOver(row, 0)
			}
		}
		if es.marked.Used() || len(es.named)+len(s.pager.priorities) > 0 {
			s.forgetMarks(row)
		}
	}
}

func (s *Server) forgetMarks(row uint32) {
	for number := range s.entities.marked.Row(row) {
		m := s.tracks.byNumber[number].marks.At(row)
		s.hold(&m.filter, nil)
		m.mode = unmarked
		s.entities.marked.Remove(row, number)
	}
	if len(s.entities.named) > 0 && s.entities.named[row] != (name{}) {
		s.rename(row, name{})
	}
	if len(s.pager.priorities) > 0 {
		s.pager.setPriority(row, priority{})
	}
}

// buryGraves lets go of what was needed only to encode this collect's removals.
func (s *Server) buryGraves() {
	s.coder.words = s.graves.rows.Drain(s.coder.words[:0])
	for _, p := range s.batch.unpin {
		p.links.Unpin(p.row)
	}
	s.batch.unpin = s.batch.unpin[:0]
}
