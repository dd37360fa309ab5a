package facet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// Join says where a client goes, and who it says it is.
type Join struct {
	// Addr and Fingerprint go to the dial function.
	Addr, Fingerprint string
	// Room is empty for a server that has no rooms.
	Room string
	// Name has at most 128 bytes.
	Name string
	// Hello is for Config.Accept, such as a login ticket. It has at most 16 KiB.
	Hello []byte
}

// remote is a client's connection to a server elsewhere, across all the links that it takes.
type remote struct {
	dial   transport.Dialer
	join   Join
	status Status
	result *error // of a Connect that is waiting

	token envelope.Token
	grace time.Duration
	idle  time.Duration // the silence that ends a link

	dialled  chan dialled // nil unless a dial is under way
	stopDial context.CancelFunc
	retryAt  time.Time
	deadline time.Time     // of this dial
	answered bool          // the server has sent something on this link
	giveUpAt time.Time     // zero unless it is trying again
	patience time.Duration // from the first try until then
	backoff  time.Duration
	failure  error // of the last attempt to resume, if one has ended

	redirects int // since it last played
}

type dialled struct {
	conn transport.Conn
	err  error
}

// Connect joins a server, and runs the Net until View has the full state. It waits for as long as the
// server is answering. After 10 s of silence, or when ctx ends, it gives up and the Net is offline again.
// A refusal is an *Error. The Net calls dial again
// to resume or to follow a redirect.
func (n *Net) Connect(ctx context.Context, dial transport.Dialer, join Join) error {
	if n.loop.busy {
		return fmt.Errorf("%w: Connect was called from a callback; use BeginConnect", ErrMisuse)
	}
	if err := n.BeginConnect(dial, join); err != nil {
		return err
	}
	r, result := n.guest.remote, error(nil)
	if r == nil { // a callback has disconnected already
		return &Error{Reason: Left}
	}
	r.result = &result
	err := n.runUntil(ctx, func() bool { return r.result == nil })
	if err == nil && r.result != nil {
		n.outsideCallbacks(func() { n.guest.leave(fmt.Errorf("facet: connecting to %s: %w", join.Addr, context.Cause(ctx))) })
	}
	return errors.Join(err, result)
}

// BeginConnect is Connect for a loop that must not wait: it returns at once, and OnConnect or
// OnDisconnect tells the result. The offline player leaves first.
func (n *Net) BeginConnect(dial transport.Dialer, join Join) error {
	switch err := errors.Join(checkName("Join.Name", join.Name), checkName("Join.Room", join.Room)); {
	case err != nil:
		return err
	case n.closing || n.closed:
		return ErrClosed
	case dial == nil || len(join.Hello) > envelope.MaxValue:
		return fmt.Errorf("%w: no dial function, or a hello value over %d bytes", ErrMisuse, envelope.MaxValue)
	case n.Role() != Offline && len(n.loop.deferred) == 0:
		return fmt.Errorf("%w: only an offline game can connect, and this one's role is %v", ErrMisuse, n.Role())
	}
	join.Hello = slices.Clone(join.Hello)
	n.outsideCallbacks(func() {
		if n.closed || n.Role() != Offline {
			n.report(fmt.Errorf("%w: BeginConnect found the game no longer offline", ErrMisuse))
			return
		}
		n.host.dismissLocal(Left)
		n.guest.roamed = true
		n.guest.remote, n.game.Ticks = &remote{dial: dial, join: join, status: Connecting}, 0
		n.freeze()
		n.guest.redial()
	})
	return nil
}

// redial starts a dial that is due, and takes up one that has finished.
func (g *guest) redial() {
	n, r := g.net, g.remote
	switch {
	case r == nil || g.link.Open():
	case r.dialled == nil && !n.now.Before(r.retryAt):
		ctx, stop := context.WithCancel(context.Background())
		done, dial, join := make(chan dialled), r.dial, r.join
		r.dialled, r.stopDial, r.deadline = done, stop, n.now.Add(connectTimeout)
		r.answered = false
		go func() {
			conn, err := dial(ctx, join.Addr, join.Fingerprint)
			select {
			case done <- dialled{conn, err}:
			case <-ctx.Done():
				if err == nil {
					_ = conn.Close(uint32(Left), "") // nobody wants it any more
				}
			}
		}()
	default:
		select {
		case d := <-r.dialled:
			r.cancelDial()
			g.greet(d)
		default:
		}
	}
}

func (r *remote) cancelDial() {
	if r != nil && r.dialled != nil {
		r.stopDial()
		r.dialled = nil
	}
}

func (g *guest) greet(d dialled) {
	r := g.remote
	hello := envelope.Hello{Protocol: wire.Protocol, Room: r.join.Room, Name: r.join.Name, Value: r.join.Hello, Token: r.token, Abilities: envelope.Ours}
	if d.err == nil {
		g.attach(d.conn)
		if g.net.game.Tool == nil {
			hello.Handshake, d.err = g.client.GenerateHandshake().MarshalBinary()
		}
	}
	if errors.Is(d.err, transport.ErrBusy) {
		g.outwaitCrowd()
	}
	if d.err != nil {
		g.lose(fmt.Errorf("facet: connecting to %s: %w", r.join.Addr, d.err))
	} else if err := g.link.SendNow(g.net.now, hello.Append(nil)); errors.Is(err, transport.ErrTooLarge) {
		g.leave(fmt.Errorf("facet: the hello: %w", err)) // any other failure is the next poll's, with its reason
	}
}

func (g *guest) checkDeadlines() {
	n, r := g.net, g.remote
	switch {
	case r == nil:
	case r.retrying() && !n.now.Before(r.giveUpAt) && (!g.link.Open() || !r.answered): // a server that answers keeps its place
		g.giveUp()
	case r.dialled != nil && !n.now.Before(r.deadline):
		g.lose(&Error{LinkLost, fmt.Sprintf("no answer came from %s within %v", r.join.Addr, connectTimeout)})
	case g.link.Open():
		g.checkLink()
	}
}

func (g *guest) checkLink() {
	r := g.remote
	if g.ready {
		r.redirects = 0
	}
	idle := connectTimeout
	if g.welcomed {
		idle = r.idle
	}
	switch err := g.link.Check(g.net.now, idle); {
	case err == nil:
	case r.answered:
		g.lose(&Error{LinkLost, err.Error()})
	default:
		g.lose(&Error{LinkLost, fmt.Sprintf("no answer came from %s within %v", r.join.Addr, connectTimeout)})
	}
}

// SetHello replaces the hello value that a client sends when it next resumes, or follows a redirect
// that has none. Call it with each new login ticket. It has at most 16 KiB.
func (n *Net) SetHello(hello []byte) error {
	switch {
	case len(hello) > envelope.MaxValue:
		return fmt.Errorf("%w: a hello value is over %d bytes", ErrMisuse, envelope.MaxValue)
	case n.guest.remote == nil:
		return fmt.Errorf("%w: only a client has a hello value", ErrNoLink)
	}
	n.guest.remote.join.Hello = slices.Clone(hello)
	return nil
}

// arrive runs when a link's first full state is in View.
func (g *guest) arrive() {
	events, r := &g.net.events, g.remote
	again, resumed := r != nil && r.status == Reconnecting, g.known
	if g.known = true; r != nil {
		r.status, r.result = Online, nil
		r.giveUpAt = time.Time{}
	}
	if again {
		fire(&events.reconnect, resumed)
		return
	}
	for fn := range events.connect.All() {
		fn()
	}
}
