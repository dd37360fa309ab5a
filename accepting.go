package facet

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/facet/facet/internal/session/link"
)

// errNoTurn ends an entrant's wait for a call of Config.Accept.
var errNoTurn = errors.New("it got no turn")

// asker is an entrant that waits for Config.Accept, or for its turn to be put to it.
type asker struct {
	since  time.Time
	giveUp context.CancelCauseFunc // ends the wait for a turn
}

// ask calls Config.Accept. A call that outlives its deadline keeps its place among maxAccepts.
func (g *gate) ask(ctx context.Context, e *entrant) (Admission, *Error) {
	if g.net.cfg.Accept == nil {
		return Admission{}, nil
	}
	waiting, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	g.locked(func() { g.asking[e] = asker{time.Now(), giveUp} })
	defer g.locked(func() { delete(g.asking, e) })
	select {
	case g.accepts <- struct{}{}:
		g.locked(func() { g.lastTurn = time.Now() })
		return g.callAccept(ctx, e.applicant)
	case <-waiting.Done():
	}
	if errors.Is(context.Cause(waiting), errNoTurn) {
		return Admission{}, &Error{Reason: Busy}
	}
	return Admission{}, &Error{Reason: Shutdown}
}

// beatAsking sends a heartbeat to the entrants that Accept has not answered, and returns those that
// are still there. They wait for as long as the line moves.
func (g *gate) beatAsking(now time.Time) (present []*entrant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	timeout := g.net.cfg.AcceptTimeout
	for e, a := range g.asking {
		if !link.Reassure(e.conn, &g.net.totals) || now.Sub(a.since) > timeout && now.Sub(g.lastTurn) > timeout {
			a.giveUp(errNoTurn)
		} else {
			present = append(present, &entrant{applicant: e.applicant, token: e.token}) // e is another goroutine's
		}
	}
	return present
}

func (g *gate) callAccept(ctx context.Context, a Applicant) (Admission, *Error) {
	ctx, cancel := context.WithTimeout(ctx, g.net.cfg.AcceptTimeout)
	defer cancel()
	var admission Admission
	done := make(chan error, 1)
	go func() {
		err := errors.New("it ended its goroutine")
		defer func() {
			if cause := recover(); cause != nil {
				err = panicError(cause)
			}
			<-g.accepts
			done <- err
		}()
		admission, err = g.net.cfg.Accept(ctx, a)
	}()
	var err error
	select {
	case err = <-done:
		if err == nil {
			return admission, nil
		}
	case <-ctx.Done():
		err = ctx.Err()
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return Admission{}, &Error{Reason: Shutdown}
	}
	why, deliberate := publicPart(err)
	if !deliberate {
		g.net.reportLater(fmt.Errorf("facet: Accept of %s: %w", a.Peer.Addr, err))
	}
	return Admission{}, why
}

func panicError(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }
