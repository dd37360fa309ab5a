package store

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/facet/facet/internal/bitset"
	"github.com/facet/facet/internal/hooks"
)

// Observers are callbacks on a table's rows.
type Observers = hooks.List[func(row uint32)]

// Rows is the part of a table that does not depend on its type: which rows hold a value, which
// have changed, and who is told. A component's row is its entity's index, and a relation's is
// given by Links.
type Rows struct {
	has     []uint64
	written bitset.Marks
	quiet   bool // listed and unobserved: a write has nothing to do but mark its row

	Def   *Def
	Index int    // in World.Tables
	Links *Links // nil for a component

	reshaped  bitset.Marks
	listed    bool // in World.changed
	observers *[eventCount]Observers
	removing  []removal
	world     *World
	table     Table
}

// removal is a value whose remove observers are running.
type removal struct {
	entity Entity
	untold hooks.Cursor[func(row uint32)]
}

// Event is a moment at which observers run.
type Event uint8

// The events.
const (
	Added    Event = iota // after a row gets its first value
	Replaced              // after a value is set, the first one included
	Lent                  // when a pointer for writing is handed out
	Removing              // before a value goes
	eventCount
)

// Observe runs fn at each such event.
func (r *Rows) Observe(event Event, fn func(row uint32)) (cancel func()) {
	if r.observers == nil {
		r.observers = new([eventCount]Observers)
	}
	r.quiet, r.world.intricate = false, true
	return r.observers[event].Add(fn)
}

// Observed reports whether a change may run callbacks.
func (r *Rows) Observed() bool { return r.observers != nil }

func (r *Rows) notify(event Event, row uint32) {
	if r.observers == nil {
		return
	}
	e := r.world.At(row)
	for fn := range r.observers[event].All() {
		if r.world.Alive(e) && r.Has(row) { // an earlier observer may have taken it away
			fn(row)
		}
	}
}

// Has reports whether row holds a value.
func (r *Rows) Has(row uint32) bool { return r.Word(row>>6)>>(row&63)&1 != 0 }

// Word tells which of rows 64*key to 64*key+63 hold a value.
func (r *Rows) Word(key uint32) uint64 {
	if uint(key) < uint(len(r.has)) {
		return r.has[key]
	}
	return 0
}

// All yields the rows that hold a value, in ascending order. The loop may change the table.
func (r *Rows) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for key := range len(r.has) {
			for b := r.has[key]; b != 0; b &= (b - 1) & r.has[key] {
				if !yield(uint32(key<<6 | bits.TrailingZeros64(b))) {
					return
				}
			}
		}
	}
}

func (r *Rows) list() {
	if !r.listed {
		r.listed, r.quiet = true, r.observers == nil
		r.world.changed = append(r.world.changed, r)
	}
}

// MarkWritten marks row as changed, with no observer told.
func (r *Rows) MarkWritten(row uint32) {
	r.written.Add(row)
	r.list()
}

// announce is the slow end of a write.
func (r *Rows) announce(event Event, row uint32) {
	r.list()
	r.notify(event, row)
}

// insert makes row hold a value.
func (r *Rows) insert(row uint32) {
	if int(row>>6) >= len(r.has) {
		r.has = bitset.Extend(r.has, int(row>>6)+1)
		r.written.Add(row)
		r.reshaped.Add(row)
	}
	r.has[row>>6] |= 1 << (row & 63)
	r.written.AddAgain(row)
	r.reshaped.AddAgain(row)
	if r.Links == nil {
		r.world.owned.Add(row, r.Index)
	}
}

// erase takes row's value away, with no observer told.
func (r *Rows) erase(row uint32) {
	r.has[row>>6] &^= 1 << (row & 63)
	r.reshaped.AddAgain(row)
	r.list()
	if r.Def.pointers { // for the garbage collector's sake
		r.table.Zero(row)
	}
	if r.Links == nil {
		r.world.owned.Remove(row, r.Index)
	}
}

// Remove takes the component from e, and reports whether it was there.
func (r *Rows) Remove(e Entity) bool {
	row, w := e.Index(), r.world
	if !w.Alive(e) || !r.Has(row) || w.Dying(e) || r.removalOf(e) >= 0 {
		return false
	}
	if r.observers != nil {
		r.warn(e)
	}
	if w.Alive(e) {
		r.erase(row)
	}
	return true
}

func (r *Rows) removalOf(e Entity) int {
	return slices.IndexFunc(r.removing, func(m removal) bool { return m.entity == e })
}

// warn runs each remove observer once for e's value. If one of them deletes e, the deletion comes
// back here and runs the rest while the value is still there.
func (r *Rows) warn(e Entity) {
	i := r.removalOf(e)
	if i < 0 {
		i, r.removing = len(r.removing), append(r.removing, removal{e, r.observers[Removing].Cursor()})
		defer func() { r.removing = r.removing[:i] }()
	}
	for {
		fn, ok := r.removing[i].untold.Next()
		if !ok {
			return
		}
		fn(e.Index())
	}
}

// Flush hands this table's changes to the world's watchers.
func (r *Rows) Flush() {
	if r.written.Empty() && r.reshaped.Empty() {
		return
	}
	w := r.world
	w.written, w.reshaped = r.written.Drain(w.written[:0]), r.reshaped.Drain(w.reshaped[:0])
	for _, watcher := range w.watchers {
		watcher.Changed(r, w.written, w.reshaped)
	}
}
