package ecs

import (
	"iter"

	"github.com/facet/facet/internal/core/store"
)

// Term narrows a query.
type Term struct {
	id     store.Key
	wanted bool
}

// With keeps the entities that have id.
func With(id ID) Term { return Term{store.KeyOf(id), true} }

// Without keeps the entities that do not have id.
func Without(id ID) Term { return Term{store.KeyOf(id), false} }

// Row2 holds copies of an entity's values in a Query2.
type Row2[A, B any] struct {
	A A
	B B
}

// Row3 holds copies of an entity's values in a Query3.
type Row3[A, B, C any] struct {
	A A
	B B
	C C
}

// Row4 holds copies of an entity's values in a Query4.
type Row4[A, B, C, D any] struct {
	A A
	B B
	C C
	D D
}

// Query yields the entities that have a and meet every term.
func Query[A any](w *World, a Component[A], terms ...Term) iter.Seq2[Entity, A] {
	return func(yield func(Entity, A) bool) {
		for e, v := range a.All(w) {
			if w.meets(e, terms) && !yield(e, v) {
				return
			}
		}
	}
}

func (w *World) meets(e Entity, terms []Term) bool {
	for _, t := range terms {
		if w.store().Has(store.Entity(e), t.id) != t.wanted {
			return false
		}
	}
	return true
}

// Query2 yields the entities that have both components and meet every term. It walks the first
// component, so name the rarest first.
func Query2[A, B any](w *World, a Component[A], b Component[B], terms ...Term) iter.Seq2[Entity, Row2[A, B]] {
	return join(w, Query(w, a, terms...), b, func(a A, b B) Row2[A, B] { return Row2[A, B]{a, b} })
}

// Query3 is Query2 for three components.
func Query3[A, B, C any](
	w *World, a Component[A], b Component[B], c Component[C], terms ...Term,
) iter.Seq2[Entity, Row3[A, B, C]] {
	return join(w, Query2(w, a, b, terms...), c, func(r Row2[A, B], c C) Row3[A, B, C] {
		return Row3[A, B, C]{r.A, r.B, c}
	})
}

// Query4 is Query2 for four components.
func Query4[A, B, C, D any](
	w *World, a Component[A], b Component[B], c Component[C], d Component[D], terms ...Term,
) iter.Seq2[Entity, Row4[A, B, C, D]] {
	return join(w, Query3(w, a, b, c, terms...), d, func(r Row3[A, B, C], d D) Row4[A, B, C, D] {
		return Row4[A, B, C, D]{r.A, r.B, r.C, d}
	})
}

// join keeps the rows whose entity has c, and widens them with its value.
func join[R, T, W any](w *World, rows iter.Seq2[Entity, R], c Component[T], widen func(R, T) W) iter.Seq2[Entity, W] {
	return func(yield func(Entity, W) bool) {
		for e, row := range rows {
			if v, ok := c.Get(w, e); ok && !yield(e, widen(row, v)) {
				return
			}
		}
	}
}
