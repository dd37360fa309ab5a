package predict

import (
	"slices"

	"github.com/facet/facet/internal/core/mem"
	"github.com/facet/facet/internal/core/store"
)

// maxWaiting bounds each list of things that wait for the drawn time, which stands still in a paused game.
const maxWaiting = 1 << 16

// departed is the values that have left View, and that the drawn time has yet to see go.
type departed[T any] struct {
	list []*shown[T] // in the order they left
	// first has the earliest of each entity's, since a component can come and go again meanwhile.
	first map[store.Entity]*shown[T]
}

// of returns the value that e is drawn from, or nil.
func (d *departed[T]) of(e store.Entity) *shown[T] { return d.first[e] }

func (d *departed[T]) add(state shown[T]) {
	if d.first == nil {
		d.first = map[store.Entity]*shown[T]{}
	}
	d.list = append(d.list, &state)
	if d.first[state.entity] == nil {
		d.first[state.entity] = &state
	}
}

// depart runs just before the server takes e's value out of View.
func (s *smooth[T]) depart(e store.Entity) {
	state := s.find(e)
	if state == nil {
		return
	}
	if len(state.list) > 0 && !s.isImmediate(e) && len(s.departed.list) < maxWaiting {
		state.until = s.endOf(state.list)
		if state.until > s.t.view.time {
			s.departed.add(*state)
			*state = shown[T]{} // the copy has its memory
		}
	}
	state.entity = 0
}

// endOf returns the drawn time at which a value goes that is leaving View. What it did after the send
// before is never sent, so one that was moving goes then, and does not hang in the air.
func (s *smooth[T]) endOf(list []sample[T]) float64 {
	t, m, end := s.t, &s.mixer, s.t.arrivalTime()
	last := len(list) - 1
	if s.stepped || last == 0 || float64(list[last].tick) < end-t.interval(min(t.rates().Send, t.rates().Datagram))-1 {
		return end
	}
	m.a = m.shape.Read(m.a[:0], mem.Bytes(&list[last-1].value))
	m.b = m.shape.Read(m.b[:0], mem.Bytes(&list[last].value))
	if m.shape.Subtract(m.a, m.b) == 0 {
		return end
	}
	return min(end, float64(list[last].tick))
}

func (s *smooth[T]) sweep() {
	d := &s.departed
	before := len(d.list)
	d.list = slices.DeleteFunc(d.list, func(state *shown[T]) bool { return state.until <= s.t.view.time })
	if len(d.list) == before {
		return
	}
	clear(d.first)
	for _, state := range slices.Backward(d.list) {
		d.first[state.entity] = state
	}
}
