package ecs

import (
	"iter"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
)

// OnAdd runs fn just after an entity of w gains the component. Observers may change the world, and
// a nil one is ignored.
func (c Component[T]) OnAdd(w *World, fn func(e Entity, v T)) (cancel func()) {
	return c.observe(w, store.Added, fn)
}

// OnSet runs fn just after the component is added or set on an entity of w. A write through Mut
// has no such moment; Track sees those too.
func (c Component[T]) OnSet(w *World, fn func(e Entity, v T)) (cancel func()) {
	return c.observe(w, store.Replaced, fn)
}

// OnRemove runs fn just before an entity of w loses the component, by Remove or by being deleted.
func (c Component[T]) OnRemove(w *World, fn func(e Entity, v T)) (cancel func()) {
	return c.observe(w, store.Removing, fn)
}

func (c Component[T]) observe(w *World, event store.Event, fn func(Entity, T)) (cancel func()) {
	if c.def() == nil || fn == nil {
		return func() {}
	}
	column := store.ColumnOf[T](w.store(), c.def())
	return column.Rows().Observe(event, func(row uint32) { fn(Entity(w.store().At(row)), column.Get(row)) })
}

// Tracker lists the entities whose component has changed, in time that follows their number.
type Tracker struct {
	world   *store.World
	table   *store.Rows
	changed bitset.Marks
	rows    bitset.Sparse
	stop    func()
}

// watcher keeps the store.Watcher methods off Tracker.
type watcher struct{ *Tracker }

func (w watcher) Deleting([]store.Entity) {}

func (w watcher) Changed(table *store.Rows, written, reshaped bitset.Sparse) {
	if table != w.table {
		return
	}
	for _, set := range [...]bitset.Sparse{written, reshaped} {
		for _, word := range set {
			w.changed.AddWord(word)
		}
	}
}

// Track starts following the component in w. Entities that have it now count as changed.
func (c Component[T]) Track(w *World) *Tracker {
	if c.def() == nil {
		return &Tracker{stop: func() {}}
	}
	t := &Tracker{world: w.store(), table: w.store().Table(c.def()).Rows()}
	for row := range t.table.All() {
		t.changed.Add(row)
	}
	t.stop = w.store().Watch(watcher{t})
	return t
}

// Changed yields each living entity on which the component was added, written or removed since
// the last call, once. It may also yield an entity that took the index of a deleted one. Like a
// collect, it ends the life of the component's Mut pointers.
func (t *Tracker) Changed() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		if t.table == nil {
			return
		}
		t.table.Flush()
		t.rows = t.changed.Drain(t.rows[:0])
		wanted := true
		for row := range t.rows.All() {
			if !wanted {
				t.changed.Add(row) // kept for the next call
			} else if t.world.InUse(row) {
				wanted = yield(Entity(t.world.At(row)))
			}
		}
	}
}

// Close stops the tracking.
func (t *Tracker) Close() { t.stop() }
