package store

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/hooks"
)

// Entity is a generation in the high half and an index in the low half. Generations start at 1,
// or in a world from NewView at viewBit + 1.
type Entity uint64

const (
	// viewBit is set in each generation of a view and in no other, so neither takes the other's
	// entities for its own. Only a server's generations go on the wire, and they stay small.
	viewBit = 1 << 30
	// maxUses is how many entities may have one index. It masks a generation's count.
	maxUses = viewBit - 1
)

// NewEntity joins an index and a generation.
func NewEntity(index, generation uint32) Entity { return Entity(generation)<<32 | Entity(index) }

// Index is the entity's row in every column.
func (e Entity) Index() uint32 { return uint32(e) }

// Generation tells the entity from the others that have used its index.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

// OfView reports whether a world from NewView made e.
func (e Entity) OfView() bool { return e.Generation()&^maxUses == viewBit }

// String gives the index and generation, as in "7v2", or for a view's entity "view:7v2".
func (e Entity) String() string {
	if e.OfView() {
		return fmt.Sprintf("view:%dv%d", e.Index(), e.Generation()&maxUses)
	}
	return fmt.Sprintf("%dv%d", e.Index(), e.Generation())
}

// Watcher follows a world's changes. Its methods must not change the world.
type Watcher interface {
	// Changed reports the rows written, and those added or removed, since the last flush. An
	// addition is a write too. The sets are valid during the call.
	Changed(rows *Rows, written, reshaped bitset.Sparse)
	// Deleting runs while the entities and their data are still there.
	Deleting(doomed []Entity)
}

// World holds entities and their tables.
type World struct {
	generations []int32 // by index; negated while the index is free
	free        []uint32
	alive       int
	base        int32 // what generations count from: 0 or viewBit

	byDef []Table // by Def.number
	rows  []*Rows // in the order they were made
	owned bitset.Grid

	watchers          []Watcher
	changed           []*Rows
	written, reshaped bitset.Sparse

	// OnTable runs when a table is first used in this world.
	OnTable hooks.List[func(*Rows)]

	deletion
}

// NewView returns an empty world whose entities equal none of a zero World's.
func NewView() *World { return &World{base: viewBit} }

// Spawn makes an entity.
func (w *World) Spawn() Entity {
	w.alive++
	if n := len(w.free); n > 0 {
		index := w.free[n-1]
		w.free = w.free[:n-1]
		w.generations[index] = 1 - w.generations[index]
		return w.At(index)
	}
	w.generations = append(w.generations, w.base+1)
	return NewEntity(uint32(len(w.generations)-1), uint32(w.base+1))
}

// release frees a deleted entity's index, unless it has run out of generations.
func (w *World) release(e Entity) {
	w.alive--
	w.generations[e.Index()] = -int32(e.Generation())
	if e.Generation()&maxUses < maxUses {
		w.free = append(w.free, e.Index())
	}
}

// Alive reports whether e exists.
func (w *World) Alive(e Entity) bool {
	i := uint(e.Index())
	return i < uint(len(w.generations)) && int64(w.generations[i]) == int64(e>>32)
}

// Spawned reports whether e exists or once did.
func (w *World) Spawned(e Entity) bool {
	if uint(e.Index()) >= uint(len(w.generations)) {
		return false
	}
	latest := w.generations[e.Index()]
	return uint32(w.base) < e.Generation() && e.Generation() <= uint32(max(latest, -latest))
}

// At returns the entity at index, which must be in use.
func (w *World) At(index uint32) Entity { return NewEntity(index, uint32(w.generations[index])) }

// AppendGenerations appends, as uvarints, the generations of the entities at these indexes.
func (w *World) AppendGenerations(dst []byte, indexes []uint32) []byte {
	for _, index := range indexes {
		if g := w.generations[index]; g < 1<<7 {
			dst = append(dst, byte(g))
		} else {
			dst = binary.AppendUvarint(dst, uint64(g))
		}
	}
	return dst
}

// InUse reports whether an entity has this index.
func (w *World) InUse(index uint32) bool {
	return uint(index) < uint(len(w.generations)) && w.generations[index] > 0
}

// Len counts the entities.
func (w *World) Len() int { return w.alive }

// Entities yields the entities by ascending index.
func (w *World) Entities() iter.Seq[Entity] { return w.EntitiesFrom(0) }

// EntitiesFrom is Entities without those below an index.
func (w *World) EntitiesFrom(index uint32) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for i, end := index, uint32(len(w.generations)); i < end; i++ {
			if w.InUse(i) && !yield(w.At(i)) {
				return
			}
		}
	}
}

// Tables returns the tables in use, in the order they were made.
func (w *World) Tables() []*Rows { return w.rows }

// TablesOf yields the tables that hold a component of e, or may hold a pair from or to it.
func (w *World) TablesOf(e Entity) iter.Seq[*Rows] {
	return func(yield func(*Rows) bool) {
		for i := range w.owned.Row(e.Index()) {
			if !yield(w.rows[i]) {
				return
			}
		}
	}
}

// TablesOfAny is TablesOf for all the entities with these indexes at once.
func (w *World) TablesOfAny(indexes bitset.Word) iter.Seq[*Rows] {
	return func(yield func(*Rows) bool) {
		for i := range w.owned.Any(indexes) {
			if !yield(w.rows[i]) {
				return
			}
		}
	}
}

// Find returns d's table, or nil if d is nil or this world has not used it.
func (w *World) Find(d *Def) Table {
	if d != nil && uint(d.number) < uint(len(w.byDef)) {
		return w.byDef[d.number]
	}
	return nil
}

// Table returns d's table, and makes it if need be.
func (w *World) Table(d *Def) Table {
	if t := w.Find(d); t != nil {
		return t
	}
	t := d.newTable()
	rows := t.Rows()
	rows.Def = d
	rows.Index = len(w.rows)
	rows.world = w
	rows.table = t
	if d.IsRelation {
		rows.Links = newLinks(rows)
	}
	w.byDef = bitset.Extend(w.byDef, d.number+1)
	w.byDef[d.number] = t
	w.rows = append(w.rows, rows)
	for fn := range w.OnTable.All() {
		fn(rows)
	}
	return t
}

// Has reports whether e has the component or pair, or any pair of the relation.
func (w *World) Has(e Entity, id Key) bool {
	if id.Def == nil || !w.Alive(e) {
		return false
	}
	t := w.Find(id.Def)
	if t == nil {
		return false
	}
	rows := t.Rows()
	switch {
	case rows.Links == nil:
		return rows.Has(e.Index())
	case id.IsPair:
		return rows.Has(rows.Links.Find(e, id.Target))
	}
	return rows.Links.First(e) != NoPair
}

// Watch reports later changes to watcher, until stop is called.
func (w *World) Watch(watcher Watcher) (stop func()) {
	w.watchers = append(w.watchers, watcher)
	return func() {
		w.watchers = slices.DeleteFunc(w.watchers, func(other Watcher) bool { return other == watcher })
	}
}

// Flush hands every table's changes to the watchers.
func (w *World) Flush() {
	for _, rows := range w.changed {
		rows.listed = false
		rows.quiet = false
		rows.Flush()
	}
	w.changed = w.changed[:0]
}
