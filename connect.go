package facet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/clientside"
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

// Connect joins a server, and runs the Net until View has the full state. It waits for as long as the
// server is answering. After 10 s of silence, or when ctx ends, it gives up and the Net is offline again.
// A refusal is an *Error. The Net calls dial again
// to resume or to follow a redirect.
func (n *Net) Connect(ctx context.Context, dial transport.Dialer, join Join) error {
	if n.loop.InCallback() {
		return fmt.Errorf("%w: Connect was called from a callback; use BeginConnect", ErrMisuse)
	}
	if err := n.BeginConnect(dial, join); err != nil {
		return err
	}
	if n.IsServer() { // a callback has disconnected already
		return &Error{Reason: Left}
	}
	var result error
	n.connecting = &result
	defer func() { n.connecting = nil }()
	err := n.runUntil(ctx, func() bool { return n.connecting == nil })
	if err == nil && n.connecting != nil {
		n.outsideCallbacks(func() { n.client.Leave(fmt.Errorf("facet: connecting to %s: %w", join.Addr, context.Cause(ctx))) })
	}
	return errors.Join(err, result)
}

// finishConnect ends the wait of a Connect, if there is one.
func (n *Net) finishConnect(result error) {
	if n.connecting != nil {
		*n.connecting = result
		n.connecting = nil
	}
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
	case n.Role() != Offline && !n.loop.Interrupted():
		return fmt.Errorf("%w: only an offline game can connect, and this one's role is %v", ErrMisuse, n.Role())
	}
	join.Hello = slices.Clone(join.Hello)
	n.outsideCallbacks(func() {
		if n.closed || n.Role() != Offline {
			n.report(fmt.Errorf("%w: BeginConnect found the game no longer offline", ErrMisuse))
			return
		}
		n.server.StepAside()
		n.client.Connect(withReasons(dial), clientside.Join(join))
		n.start()
	})
	return nil
}

// withReasons lets a dial function end a client's attempts, as a server can, by returning an *Error.
func withReasons(dial transport.Dialer) transport.Dialer {
	return func(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
		conn, err := dial(ctx, addr, fingerprint)
		if e, ok := errors.AsType[*Error](err); ok {
			err = &clientside.DialError{Reason: session.Reason(e.Reason), Err: err}
		}
		return conn, err
	}
}

// SetHello replaces the hello value that a client sends when it next resumes, or follows a redirect
// that has none. Call it with each new login ticket. It has at most 16 KiB.
func (n *Net) SetHello(hello []byte) error {
	switch {
	case len(hello) > envelope.MaxValue:
		return fmt.Errorf("%w: a hello value is over %d bytes", ErrMisuse, envelope.MaxValue)
	case n.IsServer():
		return fmt.Errorf("%w: only a client has a hello value", ErrNoLink)
	}
	n.client.SetHello(slices.Clone(hello))
	return nil
}
