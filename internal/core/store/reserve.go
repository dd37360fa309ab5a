package store

// Reserve takes an index out of use, and returns an entity at it that is never alive. Its holder may
// keep state by that index, and place pairs that have no value from and to that entity.
func (w *World) Reserve() Entity {
	e := w.Spawn()
	w.alive--
	w.generations[e.Index()] = -int32(e.Generation())
	return e
}

// Unreserve frees the index of an entity from Reserve, whose pairs must have been unpinned.
func (w *World) Unreserve(e Entity) {
	w.alive++ // release takes one off, as for a living entity
	w.release(e)
}
