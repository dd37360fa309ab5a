package server

import (
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/graph"
	"github.com/facet/facet/internal/store"
)

func (s *Server) filters() *filter.Graph { return (*filter.Graph)(s.graph) }

// Filter returns a new source, which starts as the union of what Source.Set accepts.
func (s *Server) Filter(initial ...filter.Input) *filter.Source {
	return s.filters().Filter(initial...)
}

// FilterPredicator returns a node of the players for which f returns true. While the node is in
// use, f is asked about each player once in every collect.
func (s *Server) FilterPredicator(f func(filter.Player) bool) *filter.Node {
	return s.filters().Node(filter.Func(f))
}

// Everyone returns the node of all players, present and future.
func (s *Server) Everyone() *filter.Node { return s.filters().Node(filter.All) }

// SetGroup gives filter.Group(key) its members; nil makes it nobody again. Members that are bad,
// relative or lead back to the group are an error, and make it a bad filter until the next call.
func (s *Server) SetGroup(key any, members filter.Input) error {
	if s.closed {
		return ErrClosed
	}
	return s.filters().SetGroup(key, members)
}

// SetOwnerGroup says what filter.OwnerGroup means on the entities that p owns, such as p's team.
// nil makes it p alone again.
func (s *Server) SetOwnerGroup(p filter.Player, group filter.Input) error {
	if _, err := s.slot(p); err != nil {
		return err
	}
	var members *graph.Node
	if group != nil {
		members = (*graph.Node)(s.filters().Node(group))
	}
	return s.graph.SetOwnerGroup(graph.Player(p), members)
}

// compile returns the node in use for the filter of a Set call. With an error it has nobody,
// and the caller uses it all the same: it is the bad node, or one that waits for a group to be mended.
func (s *Server) compile(f filter.Input) (*graph.Node, error) {
	if f == nil && !s.cfg.StrictFilters {
		return s.graph.All, nil
	}
	n := (*graph.Node)(s.filters().Node(f))
	err := n.Err()
	if err != nil && n.Broken() {
		return s.graph.Bad, err
	}
	s.entities.followParents = s.entities.followParents || n.NeedsParent()
	return s.graph.Intern(n), err
}

// hold makes *id, a node's ID or 0, stand for n, which may be nil. It reports whether that is a change.
func (s *Server) hold(id *uint32, n *graph.Node) bool {
	old := s.graph.ByID(*id)
	if old == n {
		return false
	}
	if *id = 0; n != nil {
		*id = n.Retain().ID
	}
	if old != nil {
		old.Release()
	}
	return true
}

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
