package predict

import (
	"math"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/mem"
	"github.com/facet/facet/internal/core/store"
)

// Only a teleport is drawn as a jump. Whatever else would move a drawn value is put between a mark,
// which remembers where the value is drawn, and an absorb, which keeps it there by an offset that fades.

// fade says how an offset goes away.
type fade struct {
	snap  float64 // the distance from which there is a jump instead
	decay float64 // the ticks in which it falls to 1/e; with 0 or less there is a jump
}

// offset is the part of a drawn value that hides a gap.
type offset struct {
	marked []float64 // where the value was drawn, from a mark until its absorb
	gap    []float64
	// The gap was whole at the local time since, and decays over decay ticks.
	since, decay float64
}

func (o *offset) drop() {
	o.marked = o.marked[:0]
	o.gap = o.gap[:0]
}

// left returns the share of the gap that is left at a local time.
func (o *offset) left(now float64) float64 {
	const gone = 12 // decays, after which under a hundred-thousandth is left
	if len(o.gap) == 0 {
		return 0
	}
	age := (now - o.since) / o.decay
	if age >= gone {
		o.gap = o.gap[:0]
		return 0
	}
	return math.Exp(-age)
}

// Offset returns what Get adds to e's value to hide a correction or a change of source, and whether e
// has a value. Its floats fade to zero, and all else in it is zero. Add it to whatever is drawn with e
// but not through Get, such as a camera.
func (s *Smoothed[T]) Offset(e ecs.Entity) (offset T, ok bool) {
	state := s.draw(store.Entity(e))
	if state == nil {
		return offset, false
	}
	m := &s.mixer
	m.value = offset
	if left := state.offset.left(s.t.local); left > 0 {
		for i, gap := range state.offset.gap {
			m.a[i] = gap * left
		}
		m.shape.Write(mem.Bytes(&m.value), m.a)
	}
	return m.value, true
}

func (s *smooth[T]) mark(e store.Entity) {
	if state := s.drawLiving(e); state != nil && len(state.offset.marked) == 0 {
		state.offset.marked = append(state.offset.marked, s.mixer.a...)
	}
}

func (s *smooth[T]) absorb(e store.Entity, f fade) {
	state := s.find(e)
	if state == nil || len(state.offset.marked) == 0 {
		return
	}
	o := &state.offset
	marked := o.marked
	o.drop()
	if s.drawLiving(e) == nil || f.decay <= 0 {
		return
	}
	if distance := s.mixer.shape.Subtract(marked, s.mixer.a); distance > 0 && distance < f.snap {
		o.gap = append(o.gap, marked...)
		o.since = s.t.local
		o.decay = f.decay
	}
}

func (s *smooth[T]) dropOffset(e store.Entity) {
	if state := s.find(e); state != nil {
		state.offset.drop()
	}
}

// markAll passes over the values that teleport before the view reaches a time.
func (s *smooth[T]) markAll(until float64) {
	for e := range s.component.All(s.t.net.View()) {
		if e := store.Entity(e); !s.stateOf(e).jumpsBetween(s.t.view.time, until) {
			s.mark(e)
			s.unabsorbed = append(s.unabsorbed, e)
		}
	}
}

func (s *smooth[T]) absorbAll() {
	for _, e := range s.unabsorbed {
		s.absorb(e, s.t.usualFade())
	}
	s.unabsorbed = s.unabsorbed[:0]
}

// changedHands fades between the value that the player writes and the one that it is sent.
func (s *smooth[T]) changedHands(e ecs.Entity, _ bool) {
	s.handedOver = store.Entity(e)
	s.mark(store.Entity(e))
	s.handedOver = 0
	s.absorb(store.Entity(e), s.t.usualFade())
}

// usualFade is for a gap that no rig has a say in.
func (t *clientHalf) usualFade() fade { return fade{snap: math.Inf(1), decay: t.ticks(defaultDecay)} }

// Smoothly implements clientside.Timeline.
func (t *clientHalf) Smoothly(e ecs.Entity, change func()) {
	for _, s := range t.smoothers {
		s.mark(store.Entity(e))
	}
	change()
	for _, s := range t.smoothers {
		s.absorb(store.Entity(e), t.usualFade())
	}
}

// smoothlyForAll runs a change that may move every drawn value, and that puts the view at a time.
func (t *clientHalf) smoothlyForAll(until float64, change func()) {
	for _, s := range t.smoothers {
		s.markAll(until)
	}
	change()
	for _, s := range t.smoothers {
		s.absorbAll()
	}
}

// advanceView moves the view's clock on, and fades the gap if that leaps, as it does after an outage.
func (t *clientHalf) advanceView(elapsed float64) {
	even, started := t.view.time+elapsed, t.viewStarted()
	t.view.advance(t, elapsed)
	if to := t.view.time; started && math.Abs(to-even) > elapsed+1 {
		t.view.time = even
		t.smoothlyForAll(to, func() { t.view.time = to })
	}
}

func (t *clientHalf) dropOffsets(e store.Entity) {
	for _, s := range t.smoothers {
		s.dropOffset(e)
	}
}
