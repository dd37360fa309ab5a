package ecs

import (
	"iter"

	"github.com/facet/facet/internal/core/store"
)

// Component names a kind of value that an entity can have. It is small, comparable and valid in
// every world. Reads give shallow copies: write a slice or map inside a value through Mut, or Set
// the value again, or the change is not replicated. No entity has or takes the zero Component.
type Component[T any] store.Component[T]

// Tag is a component with no value.
type Tag = Component[struct{}]

// NewComponent returns a new component, distinct from every other even if the name is in use.
// The name is what a server and its clients know it by.
func NewComponent[T any](name string) Component[T] {
	def := store.NewDef[T](name)
	c := Component[T](store.ComponentOf[T](def))
	def.Public = c
	return c
}

// NewTag returns a new tag.
func NewTag(name string) Tag { return NewComponent[struct{}](name) }

func (c Component[T]) def() *store.Def { return store.Component[T](c).Def() }

// find returns the component's column if e has a value in it, and otherwise nil.
func (c Component[T]) find(w *World, e Entity) *store.Column[T] {
	column := store.FindColumn[T](w.store(), c.def())
	if column == nil || !w.Alive(e) || !column.Rows().Has(store.Entity(e).Index()) {
		return nil
	}
	return column
}

// Name returns the name that the component was made with.
func (c Component[T]) Name() string { return store.Key{Def: c.def()}.String() }

// Set gives e the value v. It returns false if e is not alive.
func (c Component[T]) Set(w *World, e Entity, v T) bool {
	if !w.Alive(e) || c.def() == nil {
		return false
	}
	store.ColumnOf[T](w.store(), c.def()).Set(store.Entity(e).Index(), v)
	return true
}

// Add gives e the zero value, unless it has a value already. It returns false if e is not alive.
func (c Component[T]) Add(w *World, e Entity) bool {
	var zero T
	return c.Has(w, e) || c.Set(w, e, zero)
}

// Get returns e's value, and whether it has one.
func (c Component[T]) Get(w *World, e Entity) (v T, ok bool) {
	if column := c.find(w, e); column != nil {
		return column.Get(store.Entity(e).Index()), true
	}
	return v, false
}

// Has reports whether e has the component.
func (c Component[T]) Has(w *World, e Entity) bool { return c.find(w, e) != nil }

// Mut marks e's value as changed and returns a pointer to write it through, or nil if e has none.
// The pointer is good until the world next spawns, deletes, adds or removes something, or is
// collected, which a server's GetFull does too.
func (c Component[T]) Mut(w *World, e Entity) *T {
	return store.Mut[T]((*store.World)(w), store.Component[T](c).Def(), store.Entity(e))
}

// Remove takes the component from e, and reports whether e had it.
func (c Component[T]) Remove(w *World, e Entity) bool {
	column := c.find(w, e)
	return column != nil && column.Rows().Remove(store.Entity(e))
}

// All yields every entity that has the component, with its value.
func (c Component[T]) All(w *World) iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		column := store.FindColumn[T](w.store(), c.def())
		if column == nil {
			return
		}
		for row := range column.Rows().All() {
			if !yield(Entity(w.store().At(row)), column.Get(row)) {
				return
			}
		}
	}
}

// SetIfChanged is Set, except that it leaves an equal value alone, so that nothing is sent. It
// reports whether it wrote.
func SetIfChanged[T comparable](w *World, e Entity, c Component[T], v T) bool {
	old, ok := c.Get(w, e)
	return (!ok || old != v) && c.Set(w, e, v)
}
