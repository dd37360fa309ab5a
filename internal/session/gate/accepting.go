package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/link"
)

// maxAccepts bounds the calls of Config.Accept that run at once.
const maxAccepts = 64

// errNoTurn ends an entrant's wait for a call of Config.Accept.
var errNoTurn = errors.New("it got no turn")

// waiter is an entrant that waits for Config.Accept or for its turn to be put to it, or that is adapting.
type waiter struct {
	since  time.Time
	giveUp context.CancelCauseFunc // ends the wait for a turn
}

// ask calls Config.Accept. A call that outlives its deadline keeps its place among maxAccepts.
func (g *Gate) ask(ctx context.Context, e *Entrant) (Admission, *session.Error) {
	if g.cfg.Accept == nil {
		return Admission{}, nil
	}
	waiting, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	g.locked(func() { g.asking[e] = waiter{time.Now(), giveUp} })
	defer g.locked(func() { delete(g.asking, e) })
	select {
	case g.accepts <- struct{}{}:
		g.locked(func() { g.lastTurn = time.Now() })
		return g.callAccept(ctx, e.Applicant)
	case <-waiting.Done():
	}
	if errors.Is(context.Cause(waiting), errNoTurn) {
		return Admission{}, session.Because(session.Busy)
	}
	return Admission{}, session.Because(session.Shutdown)
}

// reassureWaiters sends a heartbeat to the entrants that Config.Accept has not answered. They wait for
// as long as its calls keep starting. It returns the players that they have the tokens of.
func (g *Gate) reassureWaiters() (resuming []filter.Player) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now, timeout := g.loop.Now, g.cfg.AcceptTimeout
	for e, a := range g.asking {
		stuck := now.Sub(a.since) > timeout && now.Sub(g.lastTurn) > timeout
		if stuck || !link.Reassure(e.Conn, g.line.totals) {
			a.giveUp(errNoTurn)
		} else if m := g.byToken[keyOf(e.Token)]; m != nil {
			resuming = append(resuming, m.id)
		}
	}
	return resuming
}

func (g *Gate) callAccept(ctx context.Context, a Applicant) (Admission, *session.Error) {
	ctx, cancel := context.WithTimeout(ctx, g.cfg.AcceptTimeout)
	defer cancel()
	var admission Admission
	done := make(chan error, 1)
	go func() {
		err := errors.New("it ended its goroutine")
		defer func() {
			if cause := recover(); cause != nil {
				err = session.PanicError(cause)
			}
			<-g.accepts
			done <- err
		}()
		admission, err = g.cfg.Accept(ctx, a)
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
		return Admission{}, session.Because(session.Shutdown)
	}
	why, deliberate := session.PublicPart(err)
	if !deliberate {
		g.loop.ReportLater(fmt.Errorf("facet: Accept of %s: %w", a.Peer.Addr, err))
	}
	return Admission{}, why
}
