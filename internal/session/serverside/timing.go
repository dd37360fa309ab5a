package serverside

import (
	"time"

	"github.com/facet/facet/internal/core/hooks"
)

// Timing is facet.Timing.
type Timing struct {
	Ticks                int
	Receive, Rules, Send time.Duration
}

// OnTiming runs fn at the end of each Update that ran a tick.
func (s *Side) OnTiming(fn func(Timing)) (cancel func()) { return s.stopwatch.hooks.Add(fn) }

// stopwatch times Update, while anybody wants to know.
type stopwatch struct {
	hooks   hooks.List[func(Timing)]
	running bool
	last    time.Time
	timing  Timing
}

func (w *stopwatch) start() {
	w.running = !w.hooks.Empty()
	if w.running {
		w.last = time.Now()
	}
}

// lap adds the time since the last lap to one part of the timing.
func (w *stopwatch) lap(part *time.Duration) {
	if w.running {
		elapsed := time.Since(w.last)
		*part += elapsed
		w.last = w.last.Add(elapsed)
	}
}

// finish keeps the time of an Update that ran no tick for the next one that does.
func (w *stopwatch) finish() {
	w.lap(&w.timing.Send)
	timing := w.timing
	if timing.Ticks == 0 {
		return
	}
	w.timing = Timing{}
	if w.running {
		for fn := range w.hooks.All() {
			fn(timing)
		}
	}
}
