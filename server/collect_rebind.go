package server

import (
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/schema"
)

// rebind takes the next sequence number and brings the audiences up to the present. It tells no
// player anything, so GetFull and CollectUnreliable can run it between two CollectUpdates.
func (s *Server) rebind() {
	if !s.tracks.started {
		s.start()
	}
	s.world.Flush()
	if s.cfg.Audit {
		s.audit()
	}
	s.bindEntities()
	for i := 0; i < len(s.tracks.awake); i++ {
		t := s.tracks.awake[i]
		s.takeWrites(t)
		s.bindItems(t)
		if t.awake = false; !t.pending {
			t.pending = true
			s.tracks.pending = append(s.tracks.pending, t)
		}
		s.fulls.outdated = true
	}
	s.tracks.awake = s.tracks.awake[:0]
	s.placeItems()
	s.audiences.refresh()
	s.seq++
}

// bind returns what n stands for on the entity at index.
func (s *Server) bind(n *graph.Node, index uint32) *graph.Node {
	if !n.Relative() {
		return n
	}
	viewers := s.graph.Nobody
	if n.NeedsParent() {
		if parent, ok := s.parent(index); ok {
			viewers = s.seenBy(parent).node
		}
	}
	return s.graph.Bind(n, graph.Player(s.entities.records.Get(index).owner), viewers)
}

// seenBy returns the present audience of the entity at index.
func (s *Server) seenBy(index uint32) *audience {
	return s.audiences.all[s.tracks.all[existence].items.Get(index).now]
}

func (s *Server) audienceOf(node, scope *graph.Node, mode schema.Mode) audienceID {
	if node == s.graph.Bad {
		return 0
	}
	return s.audiences.get(node, scope, mode)
}

// move puts the item at row in another audience.
func (s *Server) move(t *track, row uint32, to audienceID) {
	was := t.items.Get(row)
	if was.now == to {
		return
	}
	s.leave(t, row, was.now)
	t.items.At(row).now = to
	t.moved.Add(row)
	s.tracks.wake(t)
	from, next := s.audiences.all[was.now], s.audiences.all[to]
	// A player who is holding must hear of a new mode. Being nobody's for a while counts as one only
	// next to a mode whose writes are not stamped.
	if from.mode != next.mode && (was.now != 0 && to != 0 || unstamped(from.mode) || unstamped(next.mode)) {
		s.stamp(t, row)
	}
	if to == 0 {
		if t.kept {
			t.history.At(row).Clear()
		}
		if t.links != nil && was.told == 0 {
			t.links.Unpin(row)
		}
		return
	}
	next.put(t, row, true)
	next.refs++
	if t.links != nil && was == (item{}) {
		t.links.Pin(row)
	}
	s.entities.used.Add(t.source(row), t.index)
	if byDatagram(next.mode) {
		t.datagrams = true
		s.pager.stale.Add(t.source(row))
		if was.told != 0 && s.audiences.all[was.told].mode != next.mode {
			// Even if the mode changes back, a datagram may have gone out meanwhile.
			t.forced.Add(row)
		}
	}
}

// leave takes the item at row out of its present audience.
func (s *Server) leave(t *track, row uint32, from audienceID) {
	if from == 0 {
		return
	}
	s.audiences.all[from].put(t, row, false)
	s.audiences.release(from)
	s.fulls.outdated = true
	if t.placed > 0 {
		s.pager.remove(t, row)
	}
}
