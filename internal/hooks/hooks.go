// Package hooks keeps lists of callbacks that may change while they run.
package hooks

import (
	"iter"
	"slices"
)

type hook[F any] struct {
	fn        F
	cancelled bool
}

// List holds callbacks in the order they were added.
type List[F any] struct {
	hooks []*hook[F]
	live  int
}

// Add appends fn. The cancel function may be called at any time, and more than once.
func (l *List[F]) Add(fn F) (cancel func()) {
	h := &hook[F]{fn: fn}
	l.hooks = append(l.hooks, h)
	l.live++
	return func() {
		if h.cancelled {
			return
		}
		*h = hook[F]{cancelled: true}
		if l.live--; l.live <= len(l.hooks)/2 {
			// A copy, since a loop may be part of the way through the old slice.
			l.hooks = slices.DeleteFunc(slices.Clone(l.hooks), func(h *hook[F]) bool { return h.cancelled })
		}
	}
}

// Empty reports whether there is no callback.
func (l *List[F]) Empty() bool { return l.live == 0 }

// All yields the callbacks that were there when the loop began and are not cancelled by their turn.
func (l *List[F]) All() iter.Seq[F] {
	return func(yield func(F) bool) {
		for _, h := range l.hooks {
			if !h.cancelled && !yield(h.fn) {
				return
			}
		}
	}
}
