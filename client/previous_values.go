package client

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
)

// OnReplaced is [OnChanged] for a hook that needs to see what has changed, such as which elements of a slice. old is
// what the entity had in the client's world just before v arrived, or zero if it had no value.
func OnReplaced[T any](c *Client, id ecs.Component[T], fn func(e ecs.Entity, old, v T)) (cancel func()) {
	sh := c.shareOf(id)
	if sh == nil || fn == nil {
		return func() {}
	}
	if sh.previous == nil {
		sh.previous = sh.entry.Def.NewScratch()
	}
	previous, decoded := sh.previous.(*store.Column[T]), sh.decoded.(*store.Column[T])
	return sh.changed.plain.Add(func(ev valueEvent) bool {
		fn(ecs.Entity(ev.entity), previous.Get(ev.value), decoded.Get(ev.value))
		return true
	})
}

// notePrevious keeps the world's value at row for OnReplaced, before the pending one takes its place.
func (sh *share) notePrevious(row uint32) {
	if sh.previous == nil {
		return
	}
	old := sh.previous.Value(sh.pending)
	if sh.rows.Has(row) {
		old.Set(sh.table.Value(row))
	}
}

// zero empties one row of the values that are kept for hooks.
func (sh *share) zero(row uint32) {
	sh.decoded.Zero(row)
	if sh.previous != nil {
		sh.previous.Value(row).SetZero()
	}
}
