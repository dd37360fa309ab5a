package store

import (
	"iter"

	"github.com/facet/facet/internal/core/bitset"
)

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
		rows.Pairs = newPairRows(rows)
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
	case rows.Pairs == nil:
		return rows.Has(e.Index())
	case id.IsPair:
		return rows.Has(rows.Pairs.Find(e, id.Target))
	}
	return rows.Pairs.First(e) != NoPair
}
