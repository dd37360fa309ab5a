// Package ecs is the entity-component store that Facet replicates.
//
// Every way to write marks the change, which is how a server knows what to send. A World belongs
// to one goroutine. Components are valid in every world, and may be made from any goroutine.
//
// Every iterator here is safe while its loop spawns, deletes, adds and removes. What the loop
// takes away before its turn is not yielded, and what it adds may or may not be.
package ecs

import (
	"iter"

	"github.com/facet/facet/internal/core/store"
)

// Entity is an index and a generation. 0 is no entity, and a deleted one never comes alive again.
type Entity uint64

// String gives the index and generation, as in "7v2". An entity of a View that a facet.Net made
// reads "view:7v2".
func (e Entity) String() string { return store.Entity(e).String() }

// ID is a component, tag, relation or pair. Only Facet's packages implement it.
type ID interface {
	// Name returns the name that the id was made with.
	Name() string
	store.ID
}

// World holds entities and their components.
type World store.World

// NewWorld returns an empty world.
func NewWorld() *World { return new(World) }

func (w *World) store() *store.World { return (*store.World)(w) }

// Spawn makes an entity with no components.
func (w *World) Spawn() Entity { return Entity(w.store().Spawn()) }

// Delete deletes e, the pairs that point at it, and the entities that depend on it through a
// Cascade relation. It returns false if e is not alive.
func (w *World) Delete(e Entity) bool { return w.store().Delete(store.Entity(e), nil) }

// Alive reports whether e exists.
func (w *World) Alive(e Entity) bool { return w.store().Alive(store.Entity(e)) }

// Len returns the number of entities.
func (w *World) Len() int { return w.store().Len() }

// Entities yields every entity.
func (w *World) Entities() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for e := range w.store().Entities() {
			if !yield(Entity(e)) {
				return
			}
		}
	}
}

// Has reports whether e has id. For a relation, any of its pairs counts.
func (w *World) Has(e Entity, id ID) bool { return w.store().Has(store.Entity(e), store.KeyOf(id)) }

// IDs yields e's components and tags, and the relations of which it has a pair.
func (w *World) IDs(e Entity) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for rows := range w.store().TablesOf(store.Entity(e)) {
			if w.store().Has(store.Entity(e), store.Key{Def: rows.Def}) && !yield(rows.Def.Public.(ID)) {
				return
			}
		}
	}
}
