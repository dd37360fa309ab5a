package store

import (
	"slices"

	"github.com/facet/facet/internal/core/hooks"
)

// Observers are callbacks on a table's rows.
type Observers = hooks.List[func(row uint32)]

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
	r.quiet = false
	r.world.intricate = true
	return r.observers[event].Add(fn)
}

// Observed reports whether a change may run callbacks.
func (r *Rows) Observed() bool { return r.observers != nil }

// notify runs the observers of an event on row.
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

// removalOf returns where e is in r.removing, or -1.
func (r *Rows) removalOf(e Entity) int {
	return slices.IndexFunc(r.removing, func(m removal) bool { return m.entity == e })
}

// warn runs each remove observer once for e's value. If one of them deletes e, the deletion comes
// back here and runs the rest while the value is still there.
func (r *Rows) warn(e Entity) {
	i := r.removalOf(e)
	if i < 0 {
		i = len(r.removing)
		r.removing = append(r.removing, removal{e, r.observers[Removing].Cursor()})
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
