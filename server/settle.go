package server

import (
	"math/bits"
	"slices"

	"github.com/facet/facet/internal/bitset"
	"github.com/facet/facet/internal/graph"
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
	s.reap()
	es := &s.entities
	if es.stale.Empty() {
		return
	}
	if es.followParents {
		s.bindFamilies()
	} else {
		es.words = es.stale.Drain(es.words[:0])
		for _, w := range es.words {
			s.bindStrangers(w)
		}
	}
	for _, w := range es.words {
		s.staleItemsOf(w)
	}
}

// bindStrangers binds entities that do not depend on each other. Neighbours tend to be alike.
func (s *Server) bindStrangers(w bitset.Word) {
	var last record
	var seen, owned audienceID
	entities, owners := s.tracks.all[existence], s.tracks.all[ownership]
	for row := range w.All() {
		if r := s.entities.records.Get(row); r != last {
			last = r
			seen, owned = s.entityAudiences(row)
		}
		if entities.items.Get(row).now != seen {
			s.move(entities, row, seen)
		}
		if owners.items.Get(row).now != owned {
			s.move(owners, row, owned)
		}
	}
}

// bindFamilies leaves the entities whose items it may have affected in entities.words.
func (s *Server) bindFamilies() {
	es := &s.entities
	es.words = es.stale.Peek(es.words[:0])
	es.rows = es.words.AppendMembers(es.rows[:0])
	for i := 0; i < len(es.rows); i++ {
		s.staleChildren(es.rows[i])
	}
	es.words = es.stale.Peek(es.words[:0])
	for _, row := range es.rows {
		es.line = es.line[:0]
		for ok := true; ok && es.stale.Has(row); row, ok = s.dependsOn(row) {
			es.line = append(es.line, row)
		}
		for _, row := range slices.Backward(es.line) {
			es.stale.Remove(row)
			s.bindStrangers(bitset.Single(row))
		}
	}
	s.coder.words = es.stale.Drain(s.coder.words[:0])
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
			s.staleItemsOf(bitset.Single(child.Index()))
		}
	}
}

// entityAudiences returns who sees the entity at row, and who sees that it owns it.
func (s *Server) entityAudiences(row uint32) (seen, owned audienceID) {
	record := s.entities.records.Get(row)
	if record.filter == 0 {
		return 0, 0
	}
	node := s.bind(s.graph.ByID(record.filter), row)
	if record.owner != 0 {
		owned = s.audienceOf(s.graph.Intersect(node, s.bind(s.graph.Owner, row)), node, schema.Reliable)
	}
	return s.audiences.get(node, node, schema.Reliable), owned
}

// staleItemsOf makes stale every item whose audience depends on that of these entities.
func (s *Server) staleItemsOf(indexes bitset.Word) {
	for rows := range s.world.TablesOfAny(indexes) {
		switch sh := s.tracks.shareOf(rows); {
		case sh == nil:
		case sh.links == nil:
			s.staleRows(sh, bitset.Word{Key: indexes.Key, Bits: indexes.Bits & rows.Word(indexes.Key)})
		default:
			for index := range indexes.All() {
				s.staleItems(sh, s.world.At(index))
				for row := range sh.links.To(s.world.At(index)) {
					s.staleRows(sh, bitset.Single(row))
				}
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

// binding is all that an item's audience depends on, unless a filter is relative.
type binding struct {
	entity, target audienceID
	rule           mark
}

func (s *Server) bindItems(t *track) {
	s.coder.words = t.stale.Drain(s.coder.words[:0])
	entities := &s.tracks.all[existence].items
	var last binding
	var chosen audienceID
	for _, w := range s.coder.words {
		present := t.share.rows.Word(w.Key)
		for row := range (bitset.Word{Key: w.Key, Bits: w.Bits &^ present}).All() {
			s.forgetAbsent(t, row)
			s.move(t, row, 0)
		}
		set := w.Bits & present
		if set == 0 {
			continue
		}
		// With no mark on any of these rows, a component's binding is its entity's audience.
		items, owners := t.items.Make(w.Key), entities.Page(w.Key)
		plain := owners != nil && t.links == nil && t.share.relation == nil && t.share.marks.Page(w.Key) == nil
		for ; set != 0; set &= set - 1 {
			i := uint32(bits.TrailingZeros64(set)) & 63
			row, b := w.Key<<6|i, binding{rule: mark{mode: t.share.entry.Mode}}
			if plain {
				b.entity, b.target = owners[i].now, owners[i].now
			} else {
				b = s.bindingOf(t, row)
			}
			if b != last {
				var reusable bool
				if chosen, reusable = s.chooseAudience(t, row, b); !reusable {
					b.entity = ^audienceID(0)
				}
				last = b
			}
			if items[i].now != chosen {
				s.move(t, row, chosen)
			}
		}
	}
}

func (s *Server) bindingOf(t *track, row uint32) binding {
	index, entities := t.source(row), &s.tracks.all[existence].items
	b := binding{entity: entities.Get(index).now, rule: t.share.rule(index, row)}
	if b.target = b.entity; t.links != nil {
		b.target = entities.Get(t.links.Target(row).Index()).now
	}
	return b
}

// chooseAudience intersects the entity's audience, the item's filter, its ceiling and a pair's
// target's audience. It also reports whether the answer holds for any row with the same binding.
func (s *Server) chooseAudience(t *track, row uint32, b binding) (chosen audienceID, reusable bool) {
	mode := b.rule.mode
	if b.entity == 0 || b.target == 0 || mode == unmarked || mode == stopped {
		return 0, true
	}
	scope := s.audiences.all[b.entity].node
	node := s.graph.Intersect(scope, s.audiences.all[b.target].node)
	reusable = !t.kept && !byDatagram(mode)
	for _, limit := range [...]*graph.Node{s.graph.ByID(b.rule.filter), t.ceiling} {
		if limit != nil {
			node = s.graph.Intersect(node, s.bind(limit, t.source(row)))
			reusable = reusable && !limit.Relative()
		}
	}
	if node == s.graph.Bad {
		return 0, reusable
	}
	if t.kept && t.items.Get(row).now == 0 {
		s.keep(t, row)
	}
	if byDatagram(mode) && !s.fitsDatagram(t, row) {
		mode = schema.Reliable
	}
	return s.audiences.get(node, scope, mode), reusable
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
