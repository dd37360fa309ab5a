// Package pairs relates entities to each other. A pair is a relation, the entity that has it (the
// source), a target and perhaps a value. Deleting a target removes the pairs that point at it.
package pairs

import (
	"iter"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
)

// Trait is a rule that a relation's pairs follow.
type Trait uint8

// The traits.
const (
	// Exclusive gives an entity one target at most: a new one replaces the old.
	Exclusive Trait = 1 << iota
	// Cascade deletes the source when its target is deleted, and refuses cycles.
	Cascade
)

// ChildOf is the Exclusive and Cascade relation from a child to its parent, which filter.Parent
// follows. Share it in a schema like any other.
var ChildOf = NewRelation[struct{}]("ChildOf", Exclusive, Cascade)

// Relation is a kind of pair, with values of type T. As an ecs.ID it stands for all of its pairs.
type Relation[T any] store.Relation[T]

// Pair is an ecs.ID for one relation and one target. It is comparable.
type Pair store.Pair

// Name returns the relation's name and the target.
func (p Pair) Name() string { return store.KeyOf(p).String() }

// NewRelation returns a new relation, distinct from every other even if the name is in use. Use
// struct{} for pairs with no value.
func NewRelation[T any](name string, traits ...Trait) Relation[T] {
	def := store.NewDef[T](name)
	def.IsRelation = true
	for _, t := range traits {
		def.Exclusive = def.Exclusive || t&Exclusive != 0
		def.Cascade = def.Cascade || t&Cascade != 0
	}
	r := Relation[T](store.RelationOf[T](def))
	def.Public = r
	return r
}

func (r Relation[T]) def() *store.Def { return store.Relation[T](r).Def() }

// Name returns the name that the relation was made with.
func (r Relation[T]) Name() string { return store.Key{Def: r.def()}.String() }

// To returns the id of the relation's pair with target.
func (r Relation[T]) To(target ecs.Entity) Pair {
	return Pair(store.PairOf(r.def(), store.Entity(target)))
}

// find returns the column and row of a pair. The column is nil if there is no such pair.
func (r Relation[T]) find(w *ecs.World, e, target ecs.Entity) (*store.Column[T], uint32) {
	if column := store.FindColumn[T]((*store.World)(w), r.def()); column != nil {
		if row := column.Rows().Pairs.Find(store.Entity(e), store.Entity(target)); column.Rows().Has(row) {
			return column, row
		}
	}
	return nil, store.NoPair
}

// Set gives e the pair with target, holding v. It returns false if either is not alive, or if the
// pair would close a cycle in a Cascade relation.
func (r Relation[T]) Set(w *ecs.World, e, target ecs.Entity, v T) bool {
	if r.def() == nil {
		return false
	}
	column := store.ColumnOf[T]((*store.World)(w), r.def())
	row := column.Rows().Pairs.Admit(store.Entity(e), store.Entity(target))
	if row == store.NoPair {
		return false
	}
	column.Set(row, v)
	return true
}

// Add is Set with the zero value, and leaves a pair that is there already as it is.
func (r Relation[T]) Add(w *ecs.World, e, target ecs.Entity) bool {
	var zero T
	return r.Has(w, e, target) || r.Set(w, e, target, zero)
}

// Get returns the value of e's pair with target, and whether there is one.
func (r Relation[T]) Get(w *ecs.World, e, target ecs.Entity) (v T, ok bool) {
	if column, row := r.find(w, e, target); column != nil {
		return column.Get(row), true
	}
	return v, false
}

// Mut marks the value of e's pair with target as changed, and returns a pointer to write it through,
// or nil if there is no such pair. The pointer lasts as long as one from ecs.Component.Mut.
func (r Relation[T]) Mut(w *ecs.World, e, target ecs.Entity) *T {
	if column, row := r.find(w, e, target); column != nil {
		return column.Lend(row)
	}
	return nil
}

// Has reports whether e has the pair with target.
func (r Relation[T]) Has(w *ecs.World, e, target ecs.Entity) bool {
	column, _ := r.find(w, e, target)
	return column != nil
}

// Remove takes the pair with target from e, and reports whether e had it.
func (r Relation[T]) Remove(w *ecs.World, e, target ecs.Entity) bool {
	column, row := r.find(w, e, target)
	return column != nil && column.Rows().Pairs.Remove(row)
}

// Target returns the target of e in an Exclusive relation, such as its parent in ChildOf, and
// whether it has one. In any other relation it returns the first that Targets yields.
func (r Relation[T]) Target(w *ecs.World, e ecs.Entity) (ecs.Entity, bool) {
	for target := range r.Targets(w, e) {
		return target, true
	}
	return 0, false
}

// Targets yields the target and value of each of e's pairs. The loop may change the world; pairs
// that it adds may or may not be yielded.
func (r Relation[T]) Targets(w *ecs.World, e ecs.Entity) iter.Seq2[ecs.Entity, T] {
	return func(yield func(ecs.Entity, T) bool) {
		column := store.FindColumn[T]((*store.World)(w), r.def())
		if column == nil || !w.Alive(e) {
			return
		}
		rows := column.Rows()
		for row := range rows.Pairs.From(store.Entity(e)) {
			if rows.Has(row) && !yield(ecs.Entity(rows.Pairs.Target(row)), column.Get(row)) {
				return
			}
		}
	}
}

// Sources yields the entities that have a pair with target. The loop may change the world.
func (r Relation[T]) Sources(w *ecs.World, target ecs.Entity) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		table := (*store.World)(w).Find(r.def())
		if table == nil || !w.Alive(target) {
			return
		}
		rows := table.Rows()
		for row := range rows.Pairs.To(store.Entity(target)) {
			if rows.Has(row) && !yield(ecs.Entity(rows.Pairs.Source(row))) {
				return
			}
		}
	}
}
