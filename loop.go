package facet

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// loop is the state of Run and Update.
type loop struct {
	busy     bool     // a callback may be running
	deferred []func() // until it is not
	wake     chan struct{}
	done     chan struct{}

	mu     sync.Mutex
	posted []func()
	closed bool
}

func (l *loop) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed {
		close(l.done)
	}
	l.closed, l.posted = true, nil
}

// Done returns a channel that is closed once the Net is, after which nothing that was posted
// starts. It is safe from any goroutine.
func (n *Net) Done() <-chan struct{} { return n.loop.done }

// Post has fn run on the Net's goroutine, in its next Update. It is safe from any goroutine, and
// fails if the Net is closed or 65,536 functions are waiting. Those still waiting at Close never run.
func (n *Net) Post(fn func()) error {
	l := &n.loop
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		return ErrClosed
	case fn == nil:
		return nil
	case len(l.posted) == maxPosted:
		return fmt.Errorf("%w: %d posted functions are waiting", ErrLimit, maxPosted)
	}
	l.posted = append(l.posted, fn)
	select {
	case l.wake <- struct{}{}:
	default:
	}
	return nil
}

func (n *Net) runPosted() {
	n.loop.mu.Lock()
	posted := n.loop.posted
	n.loop.posted = nil
	n.loop.mu.Unlock()
	for _, fn := range posted {
		fn()
	}
}

// outsideCallbacks runs fn now, or as soon as the Net is between two steps of its work. Once
// Close has begun, nothing else is left to ask for.
func (n *Net) outsideCallbacks(fn func()) {
	if n.closing {
		return
	}
	if n.loop.busy {
		n.loop.deferred = append(n.loop.deferred, fn)
		return
	}
	n.loop.busy, n.now = true, time.Now()
	defer func() { n.loop.busy = false }()
	fn()
	n.checkpoint()
}

// inTurn runs fn now, unless a callback has asked for something that must come first.
func (n *Net) inTurn(fn func()) {
	if len(n.loop.deferred) == 0 {
		fn()
	} else {
		n.outsideCallbacks(fn)
	}
}

// checkpoint does what callbacks have asked for, and reports whether the Net is still open.
func (n *Net) checkpoint() bool {
	for l := &n.loop; len(l.deferred) > 0; {
		fn := l.deferred[0]
		l.deferred[0], l.deferred = nil, l.deferred[1:]
		fn()
	}
	return !n.closed
}

// Update moves the game on by dt, for an engine that has its own loop: it handles what has
// arrived, runs the ticks that are due, and sends. It never waits on a socket. Time-outs and rate
// limits follow the real clock, not dt.
func (n *Net) Update(dt time.Duration) error {
	switch {
	case n.loop.busy:
		return fmt.Errorf("%w: Update was called from a callback", ErrMisuse)
	case n.closed:
		return ErrClosed
	}
	dt = max(dt, 0)
	n.outsideCallbacks(func() {
		n.freeze()
		// The local player goes first, so that offline its input takes no extra Update to show.
		steps := [...]func(*Net, time.Duration){
			func(n *Net, _ time.Duration) { n.runPosted() },
			func(n *Net, _ time.Duration) { n.guest.receive() },
			func(n *Net, dt time.Duration) { n.guest.advance(dt) },
			func(n *Net, dt time.Duration) { n.host.update(dt) },
			func(n *Net, _ time.Duration) { n.guest.receive() },
		}
		for _, step := range steps {
			if step(n, dt); !n.checkpoint() {
				return
			}
		}
	})
	return nil
}

// Run calls Update at the tick rate until the Net is closed, by Close or at the end of a Drain, or
// until ctx ends, which closes it. In all those cases it returns nil.
func (n *Net) Run(ctx context.Context) error {
	err := n.runUntil(ctx, func() bool { return false })
	if ctx.Err() != nil && err == nil {
		n.Close()
	}
	return err
}

func (n *Net) runUntil(ctx context.Context, done func() bool) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for last := time.Now(); ctx.Err() == nil; {
		now := time.Now()
		if err := n.Update(now.Sub(last)); err != nil || n.closed || done() {
			return err
		}
		last = now
		wait := n.game.Rates.Step()
		if n.IsServer() {
			wait -= n.host.clock.spare
		}
		timer.Reset(wait - time.Since(now))
		select {
		case <-ctx.Done():
		case <-timer.C:
		case <-n.loop.wake:
		}
	}
	return nil
}

// clock turns time into steps.
type clock struct{ spare time.Duration }

func (c *clock) steps(dt, step time.Duration, most int) int {
	c.spare += dt
	n := c.spare / step
	c.spare %= step
	return int(min(n, time.Duration(most)))
}

// Tick returns the number of the simulation's step. On a client it is the tick that package
// predict simulates, or without that the newest one heard of.
func (n *Net) Tick() uint64 {
	if t := n.game.Timeline; t != nil && !n.IsServer() {
		tick, _ := t.Clock()
		return tick
	}
	return n.game.Ticks
}

// ViewTick returns the server's tick that View shows: with package predict the fractional one at
// which others are drawn, and without it the newest one applied.
func (n *Net) ViewTick() float64 {
	switch {
	case !n.guest.link.Open() && n.IsServer():
		return float64(n.game.Ticks)
	case n.game.Timeline != nil:
		_, view := n.game.Timeline.Clock()
		return view
	}
	return float64(n.guest.client.Tick())
}
