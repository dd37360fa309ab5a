package server

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/internal/core/store"
)

// SetOwner gives e to p, or with 0 to the server. Relative filters follow it, and p's client
// learns of it as long as it sees e.
func (s *Server) SetOwner(e ecs.Entity, p filter.Player) error {
	err := s.usable(store.Entity(e))
	if err == nil && p != 0 {
		_, err = s.slot(p)
	}
	if err == nil {
		s.entities.handOver(&s.roster, store.Entity(e).Index(), p)
	}
	return aboutEntity(store.Entity(e), err)
}

// Owner returns e's owner, or 0 for the server.
func (s *Server) Owner(e ecs.Entity) filter.Player {
	if s.usable(store.Entity(e)) != nil {
		return 0
	}
	return s.entities.records.Get(store.Entity(e).Index()).owner
}

// Owned returns the entities that p owns.
func (s *Server) Owned(p filter.Player) []ecs.Entity {
	var owned []ecs.Entity
	if slot, err := s.slot(p); err == nil {
		for row := range s.roster.players[slot].owned.All() {
			owned = append(owned, ecs.Entity(s.world.At(row)))
		}
	}
	return owned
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
