package facet

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// Message is a typed event. Declare it once, put its Entry in the schema, and use it with any Net.
//
// A reliable message from the server is handled after the spawns and values that preceded it, and
// before that send's deletions, so a Ref in it resolves if the player sees the entity and has not
// deleted its copy. No handler ever runs inside a send.
type Message[T any] struct{ route *route }

// NewMessage declares a message, which is reliable unless an option says otherwise.
func NewMessage[T any](name string, direction Direction, options ...Option) Message[T] {
	return Message[T]{newRoute("message", name, direction, options, reflect.TypeFor[T]())}
}

// Entry returns the message's entry for schema.New, which reports any fault in it.
func (m Message[T]) Entry() schema.Entry { return m.route.entry() }

func valueOf[T any](v reflect.Value) T { return *v.Addr().Interface().(*T) }

// Handle runs fn on the server for each such message from a player. The value is the player's word.
func (m Message[T]) Handle(n *Net, fn func(from *Player, v T)) (cancel func()) {
	if fn == nil {
		return func() {}
	}
	return n.handle(m.route, ToServer, func(from *Player, _ uint64, v reflect.Value) { fn(from, valueOf[T](v)) })
}

// Receive runs fn for each such message from the server to the local player.
func (m Message[T]) Receive(n *Net, fn func(v T)) (cancel func()) {
	if fn == nil {
		return func() {}
	}
	return n.handle(m.route, ToClients, func(_ *Player, _ uint64, v reflect.Value) { fn(valueOf[T](v)) })
}

// Send sends v from the local player to the server.
func (m Message[T]) Send(n *Net, v T) error { return sendUp(n, m.route, 0, v) }

// Broadcast sends v from the server to every player. If that is more than Config.MaxWaiting allows,
// the error wraps ErrLimit and nobody gets it.
func (m Message[T]) Broadcast(n *Net, v T) error {
	return m.sendDown(n, v, n.host.players, nil)
}

// SendTo sends v from the server to the players that a filter has now, such as one player's ID.
// A bad filter is an error, and nobody gets the message.
func (m Message[T]) SendTo(n *Net, to filter.Input, v T) error {
	if id, ok := to.(filter.Player); ok {
		if p := n.host.byID[id]; p != nil {
			return m.sendDown(n, v, []*Player{p}, nil)
		}
	}
	node := n.host.srv.Everyone().Filter(to)
	if err := node.Err(); err != nil {
		return fmt.Errorf("facet: %v: %w", m.route, err)
	}
	return m.sendDown(n, v, n.host.players, node.Contains)
}

// SendToViewers sends v from the server to the players that see e now. To tell of e's end, call it
// before deleting e.
func (m Message[T]) SendToViewers(n *Net, e ecs.Entity, v T) error {
	return m.sendDown(n, v, n.host.players, func(p filter.Player) bool { return n.host.srv.Sees(p, e) })
}

func (m Message[T]) sendDown(n *Net, v T, players []*Player, has func(filter.Player) bool) error {
	record, err := recordOf(n, m.route, ToClients, 0, v)
	if err != nil {
		return err
	}
	to := n.host.recipients[:0]
	n.host.recipients = nil // a filter.Func may send a message too
	for _, p := range players {
		if has == nil || has(p.id) {
			to = append(to, p)
		}
	}
	defer clear(to)
	n.host.recipients = to
	if !m.route.unreliable {
		if err := n.host.post(to, record[1:]); err != nil {
			return fmt.Errorf("%v: %w", m.route, err)
		}
		return nil
	}
	for _, p := range to {
		if p.link.Open() && p.flow.current {
			_ = p.link.SendDatagram(n.now, record) // it may be lost
			p.flow.streamBytes += len(record)
		}
	}
	return nil
}

// recordOf returns a packet that holds one message, or with a call's number one request.
func recordOf[T any](n *Net, r *route, direction Direction, call uint64, v T) ([]byte, error) {
	b, err := n.bind(r, direction)
	if err != nil {
		return nil, err
	}
	if direction == ToClients && !n.IsServer() {
		return nil, fmt.Errorf("%w: a client cannot send %v to players", ErrMisuse, r)
	}
	kind, body := envelope.Message, envelope.AppendNumbers(nil, uint64(b.number))
	if call != 0 {
		kind, body = envelope.Request, envelope.AppendNumbers(body, call)
	}
	if body, err = encode(body, r, 0, v); err != nil {
		return nil, err
	}
	return envelope.AppendRecord([]byte{envelope.PacketKind}, kind, body), nil
}

func sendUp[T any](n *Net, r *route, call uint64, v T) error {
	g := &n.guest
	packet, err := recordOf(n, r, ToServer, call, v)
	switch {
	case err != nil:
		return err
	case !g.welcomed: // not ready: the hooks of the first full state may send
		return fmt.Errorf("%w: %v needs a local player that has connected", ErrNoLink, r)
	case !n.routes.byRoute[r].allow(&g.rates, g.rateClock(), 1):
		return fmt.Errorf("%w: %v is over its rate", ErrLimit, r)
	case r.unreliable:
		return linkError(g.link.SendDatagram(n.now, packet))
	}
	if err := g.writer.flush(); err != nil { // writes and messages keep their order
		return linkError(err)
	}
	return linkError(g.sendStream(packet))
}

// linkError puts a failed send in this package's terms.
func linkError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, transport.ErrBacklog):
		return fmt.Errorf("%w: %w", ErrLimit, err)
	case errors.Is(err, transport.ErrTooLarge):
		return fmt.Errorf("%w: %w", ErrTooLarge, err)
	}
	return fmt.Errorf("%w: %w", ErrNoLink, err)
}
