package server

import (
	"slices"

	"github.com/facet/facet/internal/graph"
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/schema"
)

// settle takes the next sequence number and brings the audiences up to the present. It tells no
// player anything, so GetFull and CollectUnreliable can run it between two CollectUpdates.
func (s *Server) settle() {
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

// bindEntities works out the audience of each stale entity, parents before the children that
// follow them. It visits an entity once and does not recurse, however deep the tree.
func (s *Server) bindEntities() {
	es := &s.entities
	if es.stale.Empty() {
		return
	}
	es.words = es.stale.Peek(es.words[:0])
	es.rows = es.words.AppendMembers(es.rows[:0])
	if es.followParents {
		for i := 0; i < len(es.rows); i++ {
			s.staleChildren(es.rows[i])
		}
	}
	for _, row := range es.rows {
		es.line = es.line[:0]
		for ok := true; ok && es.stale.Has(row); row, ok = s.dependsOn(row) {
			es.line = append(es.line, row)
		}
		for _, row := range slices.Backward(es.line) {
			s.bindEntity(row)
		}
	}
	es.words = es.stale.Drain(es.words[:0])
}

func (s *Server) staleChildren(row uint32) {
	es := &s.entities
	if !s.world.InUse(row) {
		return
	}
	for pair := range es.childOf.To(s.world.At(row)) {
		switch child := es.childOf.Source(pair); {
		case !s.world.Alive(child) || es.stale.Has(child.Index()):
		case s.followsParent(child.Index()):
			es.stale.Add(child.Index())
			es.rows = append(es.rows, child.Index())
		default:
			s.staleEntityItems(child)
		}
	}
}

func (s *Server) bindEntity(row uint32) {
	s.entities.stale.Remove(row)
	if !s.world.InUse(row) {
		return
	}
	var seen, owned audienceID
	if record := s.entities.records.Get(row); record.filter != 0 {
		node := s.bind(s.graph.ByID(record.filter), row)
		seen = s.audiences.get(node, node, schema.Reliable)
		if record.owner != 0 {
			owned = s.audienceOf(s.graph.Intersect(node, s.bind(s.graph.Owner, row)), node, schema.Reliable)
		}
	}
	s.move(s.tracks.all[existence], row, seen)
	s.move(s.tracks.all[ownership], row, owned)
	s.staleEntityItems(s.world.At(row))
}

// staleEntityItems makes stale every item whose audience depends on e's.
func (s *Server) staleEntityItems(e store.Entity) {
	for rows := range s.world.TablesOf(e) {
		sh := s.tracks.shareOf(rows)
		if sh == nil {
			continue
		}
		if s.staleItems(sh, e); sh.links != nil {
			for row := range sh.links.To(e) {
				s.staleRow(sh, row)
			}
		}
	}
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

func (s *Server) bindItems(t *track) {
	s.coder.words = t.stale.Drain(s.coder.words[:0])
	for row := range s.coder.words.All() {
		var next audienceID
		if t.share.rows.Has(row) {
			next = s.chooseAudience(t, row)
		} else {
			s.forgetAbsent(t, row)
		}
		s.move(t, row, next)
	}
}

// chooseAudience intersects the entity's audience, the item's filter, its ceiling and a pair's
// target's audience.
func (s *Server) chooseAudience(t *track, row uint32) audienceID {
	index := t.source(row)
	entity, rule := s.seenBy(index), t.share.rule(index, row)
	if entity.id == 0 || rule.mode == unmarked || rule.mode == stopped {
		return 0
	}
	node := entity.node
	if rule.filter != 0 {
		node = s.graph.Intersect(node, s.bind(s.graph.ByID(rule.filter), index))
	}
	if t.ceiling != s.graph.All {
		node = s.graph.Intersect(node, s.bind(t.ceiling, index))
	}
	if t.links != nil {
		target := s.seenBy(t.links.Target(row).Index())
		if target.id == 0 {
			return 0
		}
		node = s.graph.Intersect(node, target.node)
	}
	if t.kept && t.items.Get(row).now == 0 {
		s.keep(t, row)
	}
	if byDatagram(rule.mode) && !s.fitsDatagram(t, row) {
		rule.mode = schema.Reliable
	}
	if node == entity.node && rule.mode == schema.Reliable {
		return entity.id
	}
	return s.audienceOf(node, entity.node, rule.mode)
}

// forgetAbsent ends what lasts only as long as the value at row, or as a pair's two entities.
func (s *Server) forgetAbsent(t *track, row uint32) {
	t.forgetValue(row)
	if t.links != nil && t.share.pairMarks.Get(row).mode != unmarked &&
		(!s.world.Alive(t.links.Source(row)) || !s.world.Alive(t.links.Target(row))) {
		s.putPairMark(t.share, row, unmarked, nil)
	}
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
	if t.share != nil && from.mode != next.mode {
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
