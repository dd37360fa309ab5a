package server

import (
	"github.com/facet/facet/internal/bitset"
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/pairs"
)

// journal is the server as a store.Watcher. It only marks items: a collect compares who had each
// with who should have it, so what happened in between counts by its result alone.
type journal struct{ *Server }

func (s *Server) watchWorld() {
	s.entities.childOf = s.world.Table(store.KeyOf(pairs.ChildOf).Def).Rows().Links
	s.detach = append(s.detach,
		s.world.Watch(journal{s}),
		s.entities.childOf.OnReshape.Add(func(child store.Entity) {
			if s.entities.followParents {
				s.entities.stale.Add(child.Index())
			}
		}))
}

// Changed implements store.Watcher.
func (j journal) Changed(rows *store.Rows, written, reshaped bitset.Sparse) {
	sh := j.tracks.shareOf(rows)
	if sh == nil {
		return
	}
	for _, t := range sh.tracks {
		j.tracks.wake(t)
		t.fresh.Include(written, &j.coder.words)
		for _, w := range reshaped {
			// What is still there afterwards was removed and added again, and is a new value.
			t.stale.AddWord(w)
			t.moved.AddWord(w)
			t.forced.AddWord(w)
		}
		if j.roster.holders > 0 {
			for row := range reshaped.All() {
				j.stamp(t, row)
			}
		}
	}
}

// force sends the item whole, on the stream, to those who keep it.
func (s *Server) force(t *track, row uint32) {
	t.moved.Add(row)
	t.forced.Add(row)
	s.tracks.wake(t)
	s.stamp(t, row)
}

// stamp notes a change for the players who are holding.
func (s *Server) stamp(t *track, row uint32) {
	if s.roster.holders > 0 {
		*t.changedAt.At(row) = s.seq + 1
	}
}

// Deleting implements store.Watcher. It leaves each index as if it had never been used, but for
// a grave that says who must hear of the deletion.
func (j journal) Deleting(doomed []store.Entity) {
	s := j.Server
	// The last filter of each decides who learns that it was destroyed.
	if s.entities.followParents {
		s.bindEntities()
	}
	for _, e := range doomed {
		row := e.Index()
		if s.entities.stale.Has(row) {
			s.bindEntity(row)
		}
		s.dig(row)
		s.forgetEntity(row)
	}
}

func (s *Server) forgetEntity(row uint32) {
	for i := range s.entities.used.Row(row) {
		t := s.tracks.all[i]
		if sh := t.share; sh != nil && sh.marks.Get(row).mode != unmarked {
			m := sh.marks.At(row)
			s.hold(&m.filter, nil)
			m.mode = unmarked
		}
		if t.links == nil && t.items.Get(row) != (item{}) {
			it := t.items.At(row)
			s.leave(t, row, it.now)
			s.audiences.release(it.told)
			*it = item{}
			t.forgetValue(row)
		}
		s.entities.used.Remove(row, i)
	}
	if r := s.entities.records.Get(row); r != (record{}) {
		s.hold(&s.entities.records.At(row).filter, nil)
		s.handOver(row, 0)
	}
	if len(s.entities.named) > 0 && s.entities.named[row] != (name{}) {
		s.rename(row, name{})
	}
	if len(s.pager.priorities) > 0 {
		s.pager.setPriority(row, priority{})
	}
}

// grave remembers a deleted entity until the next CollectUpdates.
type grave struct {
	told, last audienceID
	// A player who is holding has this very entity if it took its state from born to before died.
	born, died uint64
}

type graves struct {
	rows bitset.Marks
	at   bitset.Paged[grave]
}

func (s *Server) dig(row uint32) {
	t := s.tracks.all[existence]
	it := t.items.Get(row)
	if (it.told != 0 || it.now != 0 && s.roster.holders > 0) && !s.graves.rows.Has(row) {
		s.graves.rows.Add(row)
		*s.graves.at.At(row) = grave{told: it.told, last: it.now, born: t.changedAt.Get(row), died: s.seq + 1}
		s.audiences.retain(it.told)
		s.audiences.retain(it.now)
	}
	s.stamp(t, row)
}
