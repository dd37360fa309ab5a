package facet

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

// entrant is an admitted client that waits for its turn to join.
type entrant struct {
	conn      transport.Conn
	applicant Applicant
	admission Admission
	token     envelope.Token
	reserved  bool // it holds a slot
}

// tokenKey is what tokens are looked up by, so that the time of a lookup tells nothing of them.
type tokenKey [sha256.Size]byte

func keyOf(t envelope.Token) tokenKey { return sha256.Sum256(t[:]) }

// gate decides who may join one Net. It is the part of a server that the doors' goroutines share.
type gate struct {
	net     *Net
	accepts chan struct{}
	refused doorCounts
	started chan struct{} // closed once agreed is set
	agreed  handshake.Info

	mu       sync.Mutex
	closed   bool
	draining bool
	taken    int // slots: players and reservations
	tokens   map[tokenKey]*Player
	accounts map[string]*Player
	entrants []entrant
}

// admit returns why the client is refused, or queues it.
func (g *gate) admit(ctx context.Context, conn transport.Conn, hello envelope.Hello) *Error {
	ctx, cancel := context.WithTimeout(ctx, g.net.cfg.AcceptTimeout)
	defer cancel()
	select {
	case <-g.started:
	case <-ctx.Done():
		return &Error{Busy, "the game has not started"}
	}
	if why := g.checkHandshake(hello.Handshake); why != nil {
		return why
	}
	e := entrant{conn: conn, token: hello.Token, applicant: Applicant{
		Room: hello.Room, Name: hello.Name, Hello: bytes.Clone(hello.Value), Peer: conn.Peer(),
		Resuming: hello.Token != envelope.Token{}, Tool: len(hello.Handshake) == 0,
	}}
	if why := g.reserve(&e); why != nil {
		return why
	}
	var why *Error
	e.admission, why = g.ask(ctx, e.applicant)

	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case why != nil:
	case g.closed:
		why = &Error{Reason: Shutdown}
	case len(g.entrants) >= maxPending+g.net.cfg.MaxPlayers:
		why = &Error{Reason: Busy}
	default:
		g.entrants = append(g.entrants, e)
		return nil
	}
	if e.reserved {
		g.taken--
	}
	return why
}

func (g *gate) checkHandshake(data []byte) *Error {
	if len(data) == 0 {
		if g.net.cfg.AllowTools {
			return nil
		}
		return &Error{Mismatch, "this server takes no client without a handshake"}
	}
	var theirs handshake.Info
	if err := theirs.UnmarshalBinary(data); err != nil {
		return &Error{Malformed, err.Error()}
	}
	if mismatch, ok := errors.AsType[*handshake.MismatchError](theirs.Verify(g.agreed)); ok {
		return &Error{Mismatch, mismatch.Between("client", "server")}
	}
	return nil
}

// reserve takes a slot for a newcomer. If there is none it may still be someone who has one.
func (g *gate) reserve(e *entrant) *Error {
	g.mu.Lock()
	defer g.mu.Unlock()
	why := g.vacancy()
	switch {
	case g.closed:
		return &Error{Reason: Shutdown}
	case e.applicant.Resuming && g.tokens[keyOf(e.token)] == nil:
		return &Error{Reason: BadToken}
	case e.applicant.Resuming:
	case why == nil:
		g.taken++
		e.reserved = true
	case len(g.accounts) == 0:
		return why
	}
	return nil
}

// vacancy returns why no newcomer can join, or nil. The caller holds mu.
func (g *gate) vacancy() *Error {
	switch {
	case g.draining:
		return &Error{Reason: Draining}
	case g.taken >= g.net.cfg.MaxPlayers:
		return &Error{Reason: Full}
	}
	return nil
}

// ask calls Config.Accept. A call that outlives its deadline keeps its place among maxAccepts.
func (g *gate) ask(ctx context.Context, a Applicant) (Admission, *Error) {
	accept := g.net.cfg.Accept
	if accept == nil {
		return Admission{}, nil
	}
	select {
	case g.accepts <- struct{}{}:
	case <-ctx.Done():
		return Admission{}, &Error{Reason: Busy}
	}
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
		admission, err = accept(ctx, a)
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

// reportLater is report for any goroutine.
func (n *Net) reportLater(err error) {
	_ = n.Post(func() { n.report(err) }) // a closed or swamped Net has no use for it
}

// locked runs fn with the gate's state to itself.
func (g *gate) locked(fn func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	fn()
}

// take removes and returns up to n entrants.
func (g *gate) take(n int) (taken []entrant) {
	g.locked(func() {
		n = min(n, len(g.entrants))
		taken = slices.Clone(g.entrants[:n])
		g.entrants = slices.Delete(g.entrants, 0, n)
	})
	return taken
}
