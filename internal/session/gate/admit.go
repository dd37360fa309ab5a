package gate

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/transport"
)

// maxInLine is how many more than Config.MaxPlayers may wait for their turn.
const maxInLine = 1024

// admit puts a client in line, or sends it away. It runs on the client's own goroutine.
func (g *Gate) admit(ctx context.Context, conn transport.Conn, hello envelope.Hello) {
	e := &Entrant{Conn: conn, Token: hello.Token, Abilities: hello.Abilities, Applicant: Applicant{
		Room: hello.Room, Name: hello.Name, Hello: bytes.Clone(hello.Value), Peer: conn.Peer(),
		Resuming: hello.Token != envelope.Token{}, Tool: len(hello.Handshake) == 0, Version: hello.Version,
	}}
	if why := g.checkHandshake(ctx, e, hello.Handshake); why != nil {
		g.TurnAway(e, why)
		return
	}
	if why := g.reserve(e); why != nil {
		if !g.SayFarewell(e) {
			g.TurnAway(e, why)
		}
		return
	}
	admission, why := g.ask(ctx, e)
	if why == nil && e.adapts {
		why = g.awaitAdapting(ctx, e)
	}
	if why == nil {
		e.Admission = admission
		why = g.queue(e)
	}
	if why != nil {
		g.TurnAway(e, why)
	}
}

// checkHandshake refuses a client that cannot play here, and notes whether it has to adapt.
func (g *Gate) checkHandshake(ctx context.Context, e *Entrant, data []byte) *session.Error {
	select {
	case <-g.started:
	case <-ctx.Done():
		return session.Because(session.Shutdown)
	case <-time.After(g.cfg.AcceptTimeout):
		return session.Busy.With("the game has not started")
	}
	if why := g.checkVersion(e.Applicant); why != nil {
		return why
	}
	if len(data) == 0 {
		if g.cfg.AllowTools {
			return nil
		}
		return session.Mismatch.With("this server takes no client without a handshake")
	}
	var theirs handshake.Info
	if err := theirs.UnmarshalBinary(data); err != nil {
		return session.Malformed.With(err.Error())
	}
	mismatch, differs := errors.AsType[*handshake.MismatchError](theirs.Verify(g.handshake))
	if differs && (g.cfg.Version == 0 || e.Applicant.Version == 0) {
		return session.Mismatch.With(mismatch.Between("client", "server"))
	}
	e.adapts = differs
	return nil
}

// reserve takes a slot for a newcomer. If there is none the client may still go on, since the game
// may admit it under the account of a player that has one.
func (g *Gate) reserve(e *Entrant) *session.Error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.arrivals++
	e.arrival = g.arrivals
	if g.closed {
		return session.Because(session.Shutdown)
	}
	if e.Applicant.Resuming {
		m := g.byToken[keyOf(e.Token)]
		if m == nil {
			return session.Because(session.BadToken)
		}
		e.Applicant.Account = m.account
		return nil
	}
	why := g.takeSlot(e)
	if len(g.byAccount)+len(g.farewells.byAccount) > 0 {
		return nil
	}
	return why
}

// takeSlot gives an entrant a slot unless it has one, or returns why not. The caller holds mu.
func (g *Gate) takeSlot(e *Entrant) *session.Error {
	switch {
	case g.draining:
		return session.Because(session.Draining)
	case e.reserved:
		return nil
	case g.taken >= g.cfg.MaxPlayers:
		return session.Because(session.Full)
	}
	g.taken++
	e.reserved = true
	return nil
}

// TakeSlot makes sure of a slot for a newcomer whose turn has come, or returns why there is none.
func (g *Gate) TakeSlot(e *Entrant) *session.Error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.takeSlot(e)
}

// FreeSlot gives back an entrant's slot, if it has one.
func (g *Gate) FreeSlot(e *Entrant) {
	if e.reserved {
		e.reserved = false
		g.locked(func() { g.taken-- })
	}
}

// TurnAway refuses an entrant.
func (g *Gate) TurnAway(e *Entrant, why *session.Error) {
	g.FreeSlot(e)
	g.Refused.refuse(e.Conn, why)
}

func (g *Gate) queue(e *Entrant) *session.Error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.closed:
		return session.Because(session.Shutdown)
	case g.inLine >= maxInLine+g.cfg.MaxPlayers:
		return session.Because(session.Busy)
	}
	g.admitted = append(g.admitted, e)
	g.inLine++
	return nil
}
