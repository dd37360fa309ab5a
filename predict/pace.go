package predict

import (
	"math"
	"slices"

	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/schema"
)

// The samples of a value with a send interval are too far apart for the view tick to lie between two.
// Such a value is drawn further back, by a lag of its own. The lag changes only gradually while the value
// moves, so a change of interval or a lost sample shows as a spell of slower or faster motion.

// pacedValues is a Smoothed or a Delayed of any type.
type pacedValues interface {
	// takeIntervals applies clientHalf.intervals.
	takeIntervals()
	// advanceLags runs when the view tick has moved on.
	advanceLags(elapsed float64)
}

// pace is how one value's send interval affects its drawing.
type pace struct {
	lag      float64 // in ticks behind the view tick
	listedAt uint64  // the tick of the last send that gave it an interval
	every    uint8   // that interval; 0: none
	active   bool    // on smooth.lagging
	streamed bool    // it travels on the stream, where no interval applies
}

const (
	// lagSlew is by how much a value may run fast or slow to reach the lag that suits it.
	lagSlew = 0.25
	// maxLag is in intervals. A value that has waited so long for a sample stops falling behind.
	maxLag = 3
	// overdue is in sends. A sample that is so late is taken for lost.
	overdue = 0.25
)

// timeOf returns the time as of which a value is drawn.
func (s *smooth[T]) timeOf(state *shown[T]) float64 { return s.t.view.time - state.pace.lag }

// isStreamed reports whether the component's mode in the schema keeps it out of datagrams.
func (s *smooth[T]) isStreamed() bool {
	return s.entry.Mode != schema.Unreliable && s.entry.Mode != schema.Acked
}

// noteArrival runs before a sample is added.
func (s *smooth[T]) noteArrival(state *shown[T], next *sample[T], byDatagram bool) {
	p, in := &state.pace, &s.t.intervals
	if len(state.list) == 0 {
		p.streamed = s.isStreamed()
		return
	}
	p.streamed = !byDatagram
	next.slowed = p.every != 0
	if byDatagram && in.stamped && in.tick == next.tick && p.listedAt != in.tick { // the stamp came first
		p.every = 0
	}
}

func (s *smooth[T]) takeIntervals() {
	in := &s.t.intervals
	if in.listsAny() {
		for e := range s.component.All(s.t.net.View()) {
			e := store.Entity(e)
			if every := s.t.listedInterval(e, s.entry.Number); every > 1 {
				s.slow(e, every)
			}
		}
	}
	for _, e := range s.lagging {
		if state := s.find(e); state != nil && state.pace.listedAt != in.tick && state.newest() == in.tick {
			state.pace.every = 0
		}
	}
}

// slow notes that the newest send gave e's value an interval.
func (s *smooth[T]) slow(e store.Entity, every uint8) {
	state := s.find(e)
	if state == nil || len(state.list) == 0 || state.pace.streamed {
		return
	}
	p := &state.pace
	p.listedAt = s.t.intervals.tick
	if p.every == every {
		return
	}
	s.mark(e)
	p.every = every
	s.fallBehindAtRest(state)
	if last := &state.list[len(state.list)-1]; last.tick == p.listedAt {
		last.slowed = true
	}
	s.absorb(e, s.t.usualFade())
	if !p.active {
		p.active = true
		s.lagging = append(s.lagging, e)
	}
}

// fallBehindAtRest gives a value as much of its lag at once as cannot be seen, because it is standing still.
func (s *smooth[T]) fallBehindAtRest(state *shown[T]) {
	p, list, now := &state.pace, state.list, s.timeOf(state)
	lag := s.t.lagFor(int(p.every))
	next := 0
	for next < len(list) && float64(list[next].tick) <= now {
		next++
	}
	if next > 0 {
		if next < len(list) && now > startOfMove(&list[next-1], &list[next], s.rested) {
			return
		}
		lag = min(lag, s.t.view.time-float64(list[next-1].tick))
	}
	if lag <= p.lag {
		return
	}
	if state.from > s.t.view.time { // so that a newcomer does not stand waiting
		state.from += lag - p.lag
	}
	p.lag = lag
}

func (s *smooth[T]) advanceLags(elapsed float64) {
	s.lagging = slices.DeleteFunc(s.lagging, func(e store.Entity) bool {
		state := s.find(e)
		if state == nil || !state.pace.active {
			return true
		}
		s.advanceLag(state, elapsed)
		state.pace.active = state.pace.every != 0 || state.pace.lag > 0
		return !state.pace.active
	})
}

func (s *smooth[T]) advanceLag(state *shown[T], elapsed float64) {
	t, p := s.t, &state.pace
	before := s.timeOf(state) - elapsed
	known := max(state.newest(), t.stamps.slowed.before(maxTick+1)) // the value is certain up to here
	if known > max(state.newest(), p.listedAt) && before >= float64(state.newest()) {
		// It has come to rest. If it is still slowed when it next moves, the server will say so.
		p.every = 0
		p.lag = 0
		return
	}
	most := lagSlew * elapsed
	lag := p.lag + max(-most, min(t.lagFor(int(p.every))-p.lag, most))
	if p.every != 0 {
		// What is known of its motion must last until the next sample can come.
		send := t.interval(t.rates().Datagram)
		gap := float64(p.every) * send
		waited := t.view.time - elapsed + t.viewDelay() - overdue*send - float64(known)
		wait := gap*max(math.Floor(waited/gap)+1, 1) - waited
		speed := max(float64(known)-before, 0) / wait
		lag = max(lag, min(p.lag+elapsed*(1-speed), maxLag*gap))
	}
	p.lag = lag
}
