package server

import (
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/internal/core/store"
)

// Sees reports whether e is networked and its filter has p now, whether or not p is ready.
func (s *Server) Sees(p filter.Player, e ecs.Entity) bool {
	if s.usable(store.Entity(e)) != nil {
		return false
	}
	_ = s.replayMarkers() // takeMarkers reports them
	return s.verdict(p, store.Entity(e).Index()) == graph.In
}

// verdict answers for the entity at index by the filters as they are now, with no set computed.
func (s *Server) verdict(p filter.Player, index uint32) graph.Verdict {
	var buf [8]uint32
	line := append(buf[:0], index) // e and the ancestors that its filter depends on
	for parent, ok := s.dependsOn(line[0]); ok; parent, ok = s.dependsOn(parent) {
		line = append(line, parent)
	}
	verdict := graph.Out
	for _, row := range slices.Backward(line) {
		record := s.entities.records.Get(row)
		if record.filter == 0 {
			verdict = graph.Out
			continue
		}
		verdict = s.graph.ByID(record.filter).Test(
			graph.Question{Player: graph.Player(p), Owner: graph.Player(record.owner), Parent: verdict})
	}
	return verdict
}

// passes reports whether n, which may be nil for no restriction, has p on the entity at index.
func (s *Server) passes(p filter.Player, index uint32, n *graph.Node) bool {
	return n == nil || n.Test(s.question(p, index, n)) == graph.In
}

// question asks about p on the entity at index, with as much as n needs to know.
func (s *Server) question(p filter.Player, index uint32, n *graph.Node) graph.Question {
	q := graph.Question{Player: graph.Player(p), Owner: graph.Player(s.entities.records.Get(index).owner)}
	if n.NeedsParent() {
		if parent, ok := s.parent(index); ok {
			q.Parent = s.verdict(p, parent)
		}
	}
	return q
}

// parent returns the index of the entity's ChildOf target.
func (s *Server) parent(row uint32) (uint32, bool) {
	links := s.entities.childOf
	pair := links.First(s.world.At(row))
	return links.Target(pair).Index(), pair != store.NoPair
}

// dependsOn is parent, for an entity whose own filter follows its parent.
func (s *Server) dependsOn(row uint32) (uint32, bool) {
	if !s.followsParent(row) {
		return 0, false
	}
	return s.parent(row)
}

func (s *Server) followsParent(row uint32) bool {
	if !s.entities.followParents {
		return false
	}
	n := s.graph.ByID(s.entities.records.Get(row).filter)
	return n != nil && n.NeedsParent()
}
