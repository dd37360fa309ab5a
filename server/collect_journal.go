package server

import (
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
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
