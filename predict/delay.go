package predict

import (
	"iter"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
)

// Delayed gives a component or a tag as it was at the drawn time, with no blending.
type Delayed[T any] struct{ values smooth[T] }

// Delay starts to keep the recent values of c in View, so that a change of sprite or of health is
// drawn at the same moment as the motion that goes with it.
func Delay[T any](n *facet.Net, c ecs.Component[T]) (*Delayed[T], error) {
	d := &Delayed[T]{}
	if err := d.values.start(halvesOf(n).client, c, []Blend{Discrete()}); err != nil {
		return nil, err
	}
	d.values.stepped = true
	if d.values.isStreamed() {
		d.values.t.delaysStream = true
	}
	return d, nil
}

// Get returns e's value at the Net's ViewTick, and whether it had one then. e may have left View since.
// For an entity that this client predicts, or a value that it writes, it is View's.
func (d *Delayed[T]) Get(e ecs.Entity) (v T, ok bool) {
	if !d.values.drawExisting(store.Entity(e)) {
		return v, false
	}
	return d.values.mixer.result(), true
}

// All yields every entity for which Get has a value.
func (d *Delayed[T]) All() iter.Seq2[ecs.Entity, T] { return d.values.all }

// cue is a function that waits for the drawn time.
type cue struct {
	time     float64
	deadline float64 // in local time, since the drawn time stops while the server is silent
	fn       func()
}

// WhenDrawn runs fn, in an Update, once the drawn time reaches what is arriving now. Call it from a
// message's Receive, or from a hook or a factory, to show an effect at the moment that it belongs to.
// Resolve any Ref first: its entity may have left View by then, though Get still knows it.
//
// The functions run in the order they were given, and all at once if the link ends. In a Net with no
// local player, or with 65,536 waiting, fn runs at once.
func WhenDrawn(n *facet.Net, fn func()) {
	switch t := halvesOf(n).client; {
	case fn == nil:
	case !t.hasPlayer() || len(t.cues) >= maxWaiting:
		fn()
	default:
		longest := t.viewDelay() + float64(t.rates().Tick)
		t.cues = append(t.cues, cue{time: t.arrivalTime(), deadline: t.local + longest, fn: fn})
	}
}

// runCues runs those that are due at a drawn time.
func (t *clientHalf) runCues(time float64) {
	for left := len(t.cues); left > 0 && len(t.cues) > 0; left-- { // not those that these add
		next := t.cues[0]
		if next.time > time && next.deadline > t.local {
			return
		}
		t.cues[0] = cue{}
		t.cues = t.cues[1:]
		next.fn()
	}
}

// arrivalTime returns the drawn time to which whatever is arriving now belongs.
func (t *clientHalf) arrivalTime() float64 {
	switch {
	case !t.viewStarted(): // a link's first state is there from the start
		return always
	case t.arriving != 0:
		return float64(t.arriving)
	}
	// A message with no frame bears no tick, so it gets the one that is due to arrive.
	return max(float64(t.stamps.newest), t.view.time+t.viewDelay())
}

// viewDelay returns how many ticks the view trails the newest state on a link with no jitter.
// It allows for the stream's interval only while something that is drawn travels there.
func (t *clientHalf) viewDelay() float64 {
	rates := t.rates()
	streamedLately := t.streamedAt != 0 && t.local-t.streamedAt < 5*float64(rates.Tick)
	if t.delaysStream || streamedLately {
		return trail * t.interval(min(rates.Send, rates.Datagram))
	}
	return trail * t.interval(rates.Datagram)
}

func (t *clientHalf) viewStarted() bool { return len(t.view.lag.readings) > 0 }

// isImmediate reports whether e is drawn as View has it now, and not at the drawn time.
func (t *clientHalf) isImmediate(e store.Entity) bool {
	return !t.hasPlayer() || t.driven[e] != nil || t.spawned[e]
}
