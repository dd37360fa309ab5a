package store

import (
	"iter"
	"math/bits"

	"github.com/facet/facet/internal/core/bitset"
)

// rowWord has three bits for each of 64 rows, side by side so that a write touches one cache line.
type rowWord struct{ has, written, reshaped uint64 }

// Rows is the part of a table that does not depend on its type: which rows hold a value, which
// have changed, and who is told. A component's row is its entity's index, and a relation's is
// given by PairRows.
type Rows struct {
	words   []rowWord
	touched []uint64 // a bit for each word that has changes
	quiet   bool     // listed and unobserved: a write has nothing to do but mark its row

	Def   *Def
	Index int       // in World.Tables
	Pairs *PairRows // nil for a component

	listed    bool // in World.changed
	observers *[eventCount]Observers
	removing  []removal
	world     *World
	table     Table
}

// Has reports whether row holds a value.
func (r *Rows) Has(row uint32) bool { return r.Word(row>>6)>>(row&63)&1 != 0 }

// Word tells which of rows 64*key to 64*key+63 hold a value.
func (r *Rows) Word(key uint32) uint64 {
	if uint(key) < uint(len(r.words)) {
		return r.words[key].has
	}
	return 0
}

// All yields the rows that hold a value, in ascending order. The loop may change the table.
func (r *Rows) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for key := range len(r.words) {
			for b := r.words[key].has; b != 0; b &= (b - 1) & r.words[key].has {
				if !yield(uint32(key<<6 | bits.TrailingZeros64(b))) {
					return
				}
			}
		}
	}
}

// Item returns the entity that has the value at row, and the component or pair that it is.
func (r *Rows) Item(row uint32) (Entity, Key) {
	if r.Pairs == nil {
		return r.world.At(row), Key{Def: r.Def}
	}
	return r.Pairs.Source(row), Key{r.Def, r.Pairs.Target(row), true}
}

// touch returns row's word, which is about to get a change.
func (r *Rows) touch(row uint32) *rowWord {
	r.touched[row>>12] |= 1 << (row >> 6 & 63)
	return &r.words[row>>6]
}

// write marks row as written if it holds a value, and reports whether it does.
func (r *Rows) write(row uint32) bool {
	if !r.Has(row) {
		return false
	}
	r.touch(row).written |= 1 << (row & 63)
	return true
}

// reach grows the table's bits to include row.
func (r *Rows) reach(row uint32) {
	r.words = bitset.Extend(r.words, int(row>>6)+1)
	r.touched = bitset.Extend(r.touched, int(row>>12)+1)
}

// list puts the table in World.changed, so that the next Flush visits it.
func (r *Rows) list() {
	if !r.listed {
		r.listed = true
		r.quiet = r.observers == nil
		r.world.changed = append(r.world.changed, r)
	}
}

// MarkWritten marks row as changed, with no observer told.
func (r *Rows) MarkWritten(row uint32) {
	r.touch(row).written |= 1 << (row & 63)
	r.list()
}

// announce finishes a write to a table that is not quiet: it lists the table as changed and runs its observers.
func (r *Rows) announce(event Event, row uint32) {
	r.list()
	r.notify(event, row)
}

// insert makes row hold a value.
func (r *Rows) insert(row uint32) {
	if int(row>>6) >= len(r.words) {
		r.reach(row)
	}
	w := r.touch(row)
	bit := uint64(1) << (row & 63)
	*w = rowWord{w.has | bit, w.written | bit, w.reshaped | bit}
	if r.Pairs == nil {
		r.world.owned.Add(row, r.Index)
	}
}

// erase takes row's value away, with no observer told.
func (r *Rows) erase(row uint32) {
	w := r.touch(row)
	w.has &^= 1 << (row & 63)
	w.reshaped |= 1 << (row & 63)
	r.list()
	if r.Def.pointers { // so that what the value points at can be collected
		r.table.Zero(row)
	}
	if r.Pairs == nil {
		r.world.owned.Remove(row, r.Index)
	}
}

// Remove takes the component from e, and reports whether it was there.
func (r *Rows) Remove(e Entity) bool {
	row := e.Index()
	w := r.world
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

// Flush hands this table's changes to the world's watchers.
func (r *Rows) Flush() {
	w := r.world
	written, reshaped := w.written[:0], w.reshaped[:0]
	for i, touched := range r.touched {
		if touched == 0 {
			continue
		}
		r.touched[i] = 0
		for ; touched != 0; touched &= touched - 1 {
			key := uint32(i<<6 | bits.TrailingZeros64(touched))
			word := &r.words[key]
			written = written.AppendWord(key, word.written)
			reshaped = reshaped.AppendWord(key, word.reshaped)
			word.written, word.reshaped = 0, 0
		}
	}
	w.written = written
	w.reshaped = reshaped
	if len(written)+len(reshaped) == 0 {
		return
	}
	for _, watcher := range w.watchers {
		watcher.Changed(r, w.written, w.reshaped)
	}
}
