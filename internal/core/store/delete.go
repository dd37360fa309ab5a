package store

import "github.com/facet/facet/internal/core/bitset"

// deletion is the state of the Delete calls under way. They nest, through remove observers.
type deletion struct {
	doomed []Entity
	dying  bitset.Marks
	// intricate is set once the world has a Cascade pair or an observer. Until then, Delete can skip looking
	// for dependants and observers.
	intricate bool
}

// Dying reports whether e, which is alive, is being deleted.
func (w *World) Dying(e Entity) bool { return len(w.doomed) > 0 && w.dying.Has(e.Index()) }

// Delete deletes e and, through Cascade relations, whatever depends on it. The cascade passes
// over entities for which spare, if it is not nil, returns true.
func (w *World) Delete(e Entity, spare func(Entity) bool) bool {
	if !w.Alive(e) || w.Dying(e) {
		return false
	}
	start := len(w.doomed)
	if !w.intricate {
		w.doomed = append(w.doomed, e)
		w.bury(w.doomed, 0)
		return true
	}
	observed := w.doom(e, spare)
	doomed := w.doomed[start:]
	if observed {
		// Deferred, so that a panic in an observer leaves no entity half deleted.
		defer w.bury(doomed, start)
		w.warnObservers(doomed)
	} else {
		w.bury(doomed, start)
	}
	return true
}

// doom lists e and its dependants, breadth first, and reports whether any has an observed table.
func (w *World) doom(e Entity, spare func(Entity) bool) (observed bool) {
	next := len(w.doomed)
	w.doomed = append(w.doomed, e)
	w.dying.Add(e.Index())
	for ; next < len(w.doomed); next++ {
		target := w.doomed[next]
		for i := range w.owned.Row(target.Index()) {
			rows := w.rows[i]
			observed = observed || rows.observers != nil
			if !rows.Def.Cascade {
				continue
			}
			for row := range rows.Pairs.To(target) {
				source := rows.Pairs.Source(row)
				if rows.Has(row) && !w.Dying(source) && (spare == nil || !spare(source)) {
					w.doomed = append(w.doomed, source)
					w.dying.Add(source.Index())
				}
			}
		}
	}
	return observed
}

// warnObservers runs the remove observers of every component of the doomed entities.
func (w *World) warnObservers(doomed []Entity) {
	for _, e := range doomed {
		for i := range w.owned.Row(e.Index()) {
			if rows := w.rows[i]; rows.Pairs == nil && rows.observers != nil {
				rows.warn(e)
			}
		}
	}
}

// bury tells the watchers of the doomed entities, takes away their components and pairs, and frees their indexes.
// It then cuts w.doomed back to start.
func (w *World) bury(doomed []Entity, start int) {
	for _, watcher := range w.watchers {
		watcher.Deleting(doomed)
	}
	for _, e := range doomed {
		for i := range w.owned.Row(e.Index()) {
			if rows := w.rows[i]; rows.Pairs == nil {
				rows.erase(e.Index())
			} else {
				rows.Pairs.sever(e)
			}
		}
		if w.intricate {
			w.dying.Remove(e.Index())
		}
		w.release(e)
	}
	w.doomed = w.doomed[:start]
}
