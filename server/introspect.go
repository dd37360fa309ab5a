package server

import (
	"iter"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/graph"
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/pairs"
)

// Entities yields the world's entities with their indexes, ascending from an index, so that a tool
// can read a large world a little at a time.
func (s *Server) Entities(from uint32) iter.Seq2[uint32, ecs.Entity] {
	return func(yield func(uint32, ecs.Entity) bool) {
		for e := range s.world.EntitiesFrom(from) {
			if !yield(e.Index(), ecs.Entity(e)) {
				return
			}
		}
	}
}

// Values yields each of e's components, tags and pairs, shared or not, with a shallow copy of its
// value. It leaves out marker components.
func (s *Server) Values(e ecs.Entity) iter.Seq2[ecs.ID, any] {
	return func(yield func(ecs.ID, any) bool) {
		entity := store.Entity(e)
		for rows := range s.world.TablesOf(entity) {
			if !s.world.Alive(entity) || rows.Def.Role == nil && !s.valuesIn(rows, entity, yield) {
				return
			}
		}
	}
}

func (s *Server) valuesIn(rows *store.Rows, e store.Entity, yield func(ecs.ID, any) bool) bool {
	one := func(id ecs.ID, row uint32) bool {
		return !rows.Has(row) || yield(id, s.world.Find(rows.Def).Value(row).Interface())
	}
	if rows.Links == nil {
		return one(rows.Def.Public.(ecs.ID), e.Index())
	}
	for row := range rows.Links.From(e) {
		if !one(pairs.Pair(store.PairOf(rows.Def, rows.Links.Target(row))), row) {
			return false
		}
	}
	return true
}

// Filters yields each filter node that is in use, by ascending ID from the one given, with its
// answer about p. That includes the intersections that the server has made of the game's filters.
// A relative node answers as for an entity with no owner and no parent, and none has player 0.
func (s *Server) Filters(p filter.Player, from uint32) iter.Seq[filter.Trace] {
	return func(yield func(filter.Trace) bool) {
		for n := range s.graph.InUse(from) {
			if !yield(traceOf(n, graph.Question{Player: graph.Player(p)})) {
				return
			}
		}
	}
}
