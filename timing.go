package facet

import (
	"time"

	"github.com/facet/facet/internal/core/hooks"
)

// Timing is where a server's time went since the last Timing.
type Timing struct {
	// Ticks is at least 1, and more when the server had to catch up.
	Ticks int
	// Receive is joins, messages and their handlers; Rules is the ticks; Send is collecting and sending.
	Receive, Rules, Send time.Duration
}

// Total returns the sum of the three parts.
func (t Timing) Total() time.Duration { return t.Receive + t.Rules + t.Send }

// OnTiming runs fn on the server at the end of each Update that ran a tick. While there is no such
// function, nothing is timed.
func (n *Net) OnTiming(fn func(Timing)) (cancel func()) { return n.host.stopwatch.hooks.Add(fn) }

// stopwatch times the server's part of Update.
type stopwatch struct {
	hooks   hooks.List[func(Timing)]
	running bool
	last    time.Time
	timing  Timing
}

func (w *stopwatch) start() {
	if w.running = !w.hooks.Empty(); w.running {
		w.last = time.Now()
	}
}

func (w *stopwatch) lap(part *time.Duration) {
	if w.running {
		elapsed := time.Since(w.last)
		*part, w.last = *part+elapsed, w.last.Add(elapsed)
	}
}

// finish keeps the time of an Update that ran no tick for the next one that does.
func (w *stopwatch) finish() {
	w.lap(&w.timing.Send)
	if timing := w.timing; timing.Ticks > 0 {
		if w.timing = (Timing{}); w.running {
			fire(&w.hooks, timing)
		}
	}
}
