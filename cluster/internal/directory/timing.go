package directory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// Timing is a lease's length, from which a cell's other periods follow.
type Timing time.Duration

// DefaultLease outlasts a renewal period and then JetStream's slowest election, which takes 9 s.
const DefaultLease = 20 * time.Second

// Lease is how long a key lasts.
func (t Timing) Lease() time.Duration { return time.Duration(t) }

// Tenure is how long after sending a renewal an owner counts on it. The rest allows for clocks.
func (t Timing) Tenure() time.Duration { return t.Lease() * 9 / 10 }

// Renewal is the period of a room's renewals.
func (t Timing) Renewal() time.Duration { return t.Lease() / 4 }

// Beat is the period at which a server writes its own entry again.
func (t Timing) Beat() time.Duration { return t.Lease() / 10 }

// Silence is how long a server or gateway goes unheard before it is given up.
func (t Timing) Silence() time.Duration { return t.Lease() * 7 / 20 }

const (
	// Attempt bounds one request. JetStream does not answer while it elects a leader.
	Attempt = time.Second
	// pause is the least time between two attempts, or two writes of one key.
	pause = 250 * time.Millisecond
	// Patience bounds the attempts, and covers an election.
	Patience = 15 * time.Second
)

// retry calls attempt until it succeeds, ctx ends or Patience runs out.
func retry(ctx context.Context, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	var cause error
	for {
		once, cancel := context.WithTimeout(ctx, 2*Attempt)
		err := attempt(once)
		cancel()
		if err == nil {
			return nil
		}
		if cause == nil || ctx.Err() == nil { // an attempt that was cut short says less than the one before
			cause = err
		}
		if errors.Is(err, nats.ErrConnectionClosed) || !sleep(ctx, pause) {
			return fmt.Errorf("%w: %w", ErrUnavailable, errors.Join(cause, context.Cause(ctx)))
		}
	}
}

// sleep waits for d, and reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
