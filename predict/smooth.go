package predict

import (
	"math"
	"reflect"
	"slices"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/mem"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/wire"
)

// smoother is a Smoothed of any type.
type smoother interface {
	def() *store.Def
	// mark remembers where e is drawn, and absorb keeps it there by an offset that then decays.
	mark(e store.Entity)
	absorb(e store.Entity, snap, decay float64)
	teleport(e store.Entity, tick uint64)
	forget(e store.Entity)
	forgetAll()
}

// Smoothed gives the values of one component to draw.
type Smoothed[T any] struct{ smooth[T] }

type smooth[T any] struct {
	t         *timeline
	component ecs.Component[T]
	entry     *catalog.Entry
	shown     bitset.Paged[shown[T]] // by entity index
	mixer     mixer[T]
	rested    func(uint64) uint64
	marked    []float64
}

type shown[T any] struct {
	entity store.Entity
	samples[T]
	// offset hides a correction. It was whole at the local time since, and decays over decay ticks.
	offset       []float64
	since, decay float64
}

// Smooth starts to keep the recent values of c in View, for Get.
func Smooth[T any](n *facet.Net, c ecs.Component[T], blends ...Blend) (*Smoothed[T], error) {
	t := timelineOf(n)
	m, err := newMixer(t, c, blends)
	if err != nil {
		return nil, err
	}
	s := &Smoothed[T]{smooth[T]{t: t, component: c, mixer: m, rested: t.stamps.wholeBefore}}
	// First, so that it sees the server's value before a driver puts the prediction in its place.
	def := store.KeyOf(c).Def
	s.entry = t.client.Catalog.Find(def)
	t.client.Intercept(def, s.incoming)
	taps := t.client.Incoming[def]
	copy(taps[1:], taps)
	taps[0] = s.incoming
	n.Client().OnRemoved(c, func(e ecs.Entity) { s.forget(store.Entity(e)) })
	t.smoothers = append(t.smoothers, &s.smooth)
	return s, nil
}

// Get returns the value to draw for an entity of View, and whether it has one. For one that this
// client predicts, that is between the last two ticks, plus what is left of past corrections. For
// any other it is the server's at the Net's ViewTick. Nothing that it returns feeds the simulation.
//
// In a Net with no local player, such as one that a recording plays into, it is View's value.
func (s *Smoothed[T]) Get(e ecs.Entity) (v T, ok bool) {
	if !s.draw(store.Entity(e)) {
		return v, false
	}
	return s.mixer.result(), true
}

func (s *smooth[T]) stateOf(e store.Entity) *shown[T] {
	state := s.shown.At(e.Index())
	if state.entity != e {
		clear(state.list)
		*state = shown[T]{entity: e, samples: samples[T]{list: state.list[:0]}, offset: state.offset[:0]}
	}
	return state
}

func (s *smooth[T]) incoming(e store.Entity, v reflect.Value) {
	t, state, header := s.t, s.stateOf(e), s.t.client.Applying
	next := sample[T]{tick: header.Tick, value: *v.Addr().Interface().(*T)}
	if header.Kind == wire.Update { // the stream loses nothing
		next.lastSend = max(float64(next.tick)-t.interval(t.rates().Send), 1)
		if len(state.list) > 0 {
			t.streamedAt = t.local
		}
	} else if !t.stamps.stamped { // there is no telling a loss from a rest
		next.lastSend = max(float64(next.tick)-t.interval(t.rates().Datagram), 1)
	}
	// A late value changes what is being drawn now, which has had to wait at the last one.
	last := len(state.list) - 1
	late := last >= 0 && max(float64(state.list[last].tick), next.lastSend) < t.view.time && state.jumpAt == 0 && t.driven[e] == nil
	if late {
		s.mark(e)
	}
	state.add(next, t.view.time, maxSamples)
	if late {
		s.absorb(e, math.Inf(1), t.ticks(defaultDecay))
	}
}

// draw leaves the value in the mixer.
func (s *smooth[T]) draw(e store.Entity) bool {
	value, ok := s.component.Get(s.t.net.View(), ecs.Entity(e))
	if !ok {
		return false
	}
	m, state := &s.mixer, s.stateOf(e)
	m.value = value
	m.a = m.shape.Read(m.a[:0], mem.Bytes(&m.value))
	if k := s.trackOf(e); k != nil {
		m.b = append(m.b[:0], k.before...)
		m.shape.Mix(m.a, m.b, 1-s.t.clock.fraction())
	} else if len(state.list) > 0 && s.t.hasPlayer() && !s.writtenHere(e) {
		m.at(state.list, s.t.view.time, s.rested)
	}
	if len(state.offset) > 0 {
		const gone = 12 // decays, after which under a hundred-thousandth is left
		if age := (s.t.local - state.since) / state.decay; age < gone {
			m.shape.Add(m.a, state.offset, math.Exp(-age))
		} else {
			state.offset = state.offset[:0]
		}
	}
	return true
}

// writtenHere reports whether the player writes the value itself, so that View's is the newest.
func (s *smooth[T]) writtenHere(e store.Entity) bool {
	return s.entry.Writable() && s.t.net.Client().Owns(ecs.Entity(e))
}

func (s *smooth[T]) trackOf(e store.Entity) *track {
	if p := s.t.driven[e]; p != nil {
		i := slices.IndexFunc(p.driver.state, func(st *state) bool { return st.def == s.entry.Def })
		if i >= 0 && len(p.tracks[i].before) == s.mixer.shape.Len() {
			return &p.tracks[i]
		}
	}
	return nil
}

func (s *smooth[T]) mark(e store.Entity) {
	s.marked = s.marked[:0]
	if s.draw(e) {
		s.marked = append(s.marked, s.mixer.a...)
	}
}

func (s *smooth[T]) absorb(e store.Entity, snap, decay float64) {
	if len(s.marked) == 0 {
		return
	}
	state := s.stateOf(e)
	state.offset = state.offset[:0]
	if !s.draw(e) || decay <= 0 {
		return
	}
	if distance := s.mixer.shape.Subtract(s.marked, s.mixer.a); distance > 0 && distance < snap {
		state.offset = append(state.offset, s.marked...)
		state.since = s.t.local
		state.decay = decay
	}
}

func (s *smooth[T]) teleport(e store.Entity, tick uint64) {
	if s.component.Has(s.t.net.View(), ecs.Entity(e)) {
		s.stateOf(e).teleport(tick)
	}
}

func (s *smooth[T]) forget(e store.Entity) {
	if s.shown.Get(e.Index()).entity == e {
		s.shown.At(e.Index()).entity = 0
	}
}

func (s *smooth[T]) forgetAll() { s.shown = bitset.Paged[shown[T]]{} }

func (s *smooth[T]) def() *store.Def { return s.entry.Def }
