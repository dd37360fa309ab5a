package server

import (
	"slices"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/schema"
)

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
