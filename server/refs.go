package server

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/store"
)

// Ref returns the name by which clients know e, or 0 if e is not alive.
func (s *Server) Ref(e ecs.Entity) globalid.Ref {
	if !s.world.Alive(store.Entity(e)) {
		return 0
	}
	return globalid.Ref(e)
}

// Entity returns the living entity that r names. For a Ref that a player sent, use Resolve.
func (s *Server) Entity(r globalid.Ref) (ecs.Entity, bool) {
	if !s.world.Alive(store.Entity(r)) {
		return 0, false
	}
	return ecs.Entity(r), true
}

// Resolve returns the entity that r names if from sees it, so a guessed Ref gains a player nothing.
func (s *Server) Resolve(from filter.Player, r globalid.Ref) (ecs.Entity, bool) {
	if !s.Sees(from, ecs.Entity(r)) {
		return 0, false
	}
	return ecs.Entity(r), true
}
