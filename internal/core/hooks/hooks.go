// Package hooks keeps lists of callbacks that may change while they run.
package hooks

import (
	"iter"
	"reflect"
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

// Add appends fn, unless it is a nil function. The cancel function may be called at any time, and
// more than once.
func (l *List[F]) Add(fn F) (cancel func()) {
	if v := reflect.ValueOf(fn); v.Kind() == reflect.Func && v.IsNil() {
		return func() {}
	}
	h := &hook[F]{fn: fn}
	l.hooks = append(l.hooks, h)
	l.live++
	return func() {
		if h.cancelled {
			return
		}
		*h = hook[F]{cancelled: true}
		l.live--
		if l.live <= len(l.hooks)/2 {
			// The cancelled hooks are dropped from a copy, since a loop may still be reading the old slice.
			l.hooks = slices.DeleteFunc(slices.Clone(l.hooks), func(h *hook[F]) bool { return h.cancelled })
		}
	}
}

// Empty reports whether there is no callback.
func (l *List[F]) Empty() bool { return l.live == 0 }

// Cursor is a place in a list, for a loop that more than one caller advances.
type Cursor[F any] struct{ rest []*hook[F] }

// Cursor returns a cursor over the callbacks that are there now.
func (l *List[F]) Cursor() Cursor[F] { return Cursor[F]{l.hooks} }

// Next returns the next callback that is not cancelled, if there is one.
func (c *Cursor[F]) Next() (fn F, ok bool) {
	for !ok && len(c.rest) > 0 {
		fn = c.rest[0].fn
		ok = !c.rest[0].cancelled
		c.rest = c.rest[1:]
	}
	return fn, ok
}

// All yields the callbacks that were there when the loop began and are not cancelled by their turn.
func (l *List[F]) All() iter.Seq[F] {
	return func(yield func(F) bool) {
		c := l.Cursor()
		for {
			if fn, ok := c.Next(); !ok || !yield(fn) {
				return
			}
		}
	}
}
