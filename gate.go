package facet

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"time"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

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

	mu        sync.Mutex
	closed    bool
	draining  bool
	taken     int // slots: players and reservations
	tokens    map[tokenKey]*Player
	accounts  map[string]*Player
	farewells farewells

	asking   map[*entrant]asker
	lastTurn time.Time // that an entrant was put to Config.Accept
	admitted []*entrant
	inLine   int
}

// admit returns why the client is refused, or queues it.
func (g *gate) admit(ctx context.Context, conn transport.Conn, hello envelope.Hello) *Error {
	select {
	case <-g.started:
	case <-ctx.Done():
		return &Error{Reason: Shutdown}
	case <-time.After(g.net.cfg.AcceptTimeout):
		return &Error{Busy, "the game has not started"}
	}
	if why := g.checkHandshake(hello.Handshake); why != nil {
		return why
	}
	e := &entrant{conn: conn, token: hello.Token, abilities: hello.Abilities, applicant: Applicant{
		Room: hello.Room, Name: hello.Name, Hello: bytes.Clone(hello.Value), Peer: conn.Peer(),
		Resuming: hello.Token != envelope.Token{}, Tool: len(hello.Handshake) == 0,
	}}
	if why := g.reserve(e); why != nil {
		if g.sayFarewell(e) {
			return nil
		}
		return why
	}
	admission, why := g.ask(ctx, e)
	e.admission = admission

	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case why != nil:
	case g.closed:
		why = &Error{Reason: Shutdown}
	case g.inLine >= maxPending+g.net.cfg.MaxPlayers:
		why = &Error{Reason: Busy}
	default:
		g.admitted = append(g.admitted, e)
		g.inLine++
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
		e.applicant.Account = g.tokens[keyOf(e.token)].account
	case why == nil:
		g.taken++
		e.reserved = true
	case len(g.accounts)+len(g.farewells.byAccount) == 0:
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

// takeAdmitted returns the entrants that were admitted since the last call. Each counts as being in
// line until leaveLine.
func (g *gate) takeAdmitted() (admitted []*entrant) {
	g.locked(func() { admitted, g.admitted = g.admitted, nil })
	return admitted
}

func (g *gate) leaveLine() { g.locked(func() { g.inLine-- }) }

// playerOf returns the player that an entrant has the token or the account of, or nil.
func (g *gate) playerOf(e *entrant) *Player {
	g.mu.Lock()
	defer g.mu.Unlock()
	if e.applicant.Resuming {
		return g.tokens[keyOf(e.token)]
	}
	return g.accounts[e.admission.Account]
}

// sayFarewell tells an entrant that its player was kicked or redirected, and reports whether it was.
func (g *gate) sayFarewell(e *entrant) bool {
	var f *farewell
	g.locked(func() { f = g.farewells.find(e) })
	if f != nil {
		closeWith(e.conn, f.goodbye)
	}
	return f != nil
}
