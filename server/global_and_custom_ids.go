package server

import (
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/identity"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
)

// name is how clients are to identify an entity when it appears.
type name struct {
	global uint8 // the id plus 1, or 0
	custom identity.Rule
}

// names holds the global and custom ids.
type names struct {
	named   map[uint32]name // by entity index
	globals [wire.MaxGlobal + 1]store.Entity
}

func (s *Server) rename(row uint32, to name) {
	n := &s.entities.names
	if old := n.named[row].global; old != 0 {
		n.globals[old-1] = 0
	}
	if to.global != 0 {
		n.globals[to.global-1] = s.world.At(row)
	}
	if n.named == nil {
		n.named = map[uint32]name{}
	}
	if n.named[row] = to; to == (name{}) {
		delete(n.named, row)
	}
	s.fulls.outdated = true
}

// SetGlobal gives e a global id from 0 to 245, by which a client finds its own entity for e with
// HandleGlobal. An id names one entity at a time. It applies from e's next appearance.
func (s *Server) SetGlobal(e ecs.Entity, id int) error {
	entity := store.Entity(e)
	err := s.usable(entity)
	switch {
	case err != nil:
	case id < 0 || id > wire.MaxGlobal:
		err = fmt.Errorf("%w: global id %d is not from 0 to %d", ErrOutOfRange, id, wire.MaxGlobal)
	case s.entities.globals[id] != 0 && s.entities.globals[id] != entity:
		err = fmt.Errorf("%w: global id %d belongs to entity %v", ErrIDTaken, id, s.entities.globals[id])
	default:
		s.rename(entity.Index(), name{uint8(id + 1), s.entities.named[entity.Index()].custom})
	}
	return aboutEntity(entity, err)
}

// RemoveGlobal takes e's global id away.
func (s *Server) RemoveGlobal(e ecs.Entity) {
	if row := store.Entity(e).Index(); s.usable(store.Entity(e)) == nil {
		s.rename(row, name{custom: s.entities.named[row].custom})
	}
}

// SetCustom gives e a custom id: globalid.By a shared component, or a registered CustomID. A
// second, different one is an error, and ignored. It applies from e's next appearance.
func (s *Server) SetCustom(e ecs.Entity, by globalid.Custom) error {
	entity, rule := store.Entity(e), identity.RuleOf(by)
	err := s.usable(entity)
	if err == nil {
		_, err = s.customNumber(rule)
	}
	switch old := s.entities.named[entity.Index()]; {
	case err != nil:
	case old.custom != identity.Rule{} && old.custom != rule:
		err = fmt.Errorf("%w: it has a custom id; call RemoveCustom first", ErrIDTaken)
	default:
		s.rename(entity.Index(), name{old.global, rule})
	}
	return aboutEntity(entity, err)
}

// RemoveCustom takes e's custom id away.
func (s *Server) RemoveCustom(e ecs.Entity) {
	s.markers.overrule(e, aboutCustom)
	if row := store.Entity(e).Index(); s.usable(store.Entity(e)) == nil {
		s.rename(row, name{global: s.entities.named[row].global})
	}
}

// customNumber returns the rule as wire.Identity holds it.
func (s *Server) customNumber(rule identity.Rule) (uint32, error) {
	if rule.Resolver != nil {
		n, ok := s.catalog.CustomNumber((*globalid.CustomID)(rule.Resolver))
		if !ok {
			return 0, fmt.Errorf("custom id %q: %w: call RegisterCustomID first", rule.Resolver.Name(), schema.ErrNotShared)
		}
		return uint32(2*n + 2), nil
	}
	sh := s.tracks.byDef[rule.By.Def]
	switch {
	case sh == nil:
		return 0, fmt.Errorf("custom id by %v: %w", rule.By, schema.ErrNotShared)
	case rule.By.Def.IsRelation:
		return 0, fmt.Errorf("custom id by %v: %w: it takes a component or tag", rule.By, ErrWrongKind)
	}
	return uint32(2*sh.entry.Number - 1), nil
}

func (s *Server) identityAt(row uint32) wire.Identity {
	n := s.entities.named[row]
	id := wire.Identity{Global: n.global}
	if n.custom != (identity.Rule{}) {
		id.Custom, _ = s.customNumber(n.custom) // SetCustom checked it
	}
	return id
}
