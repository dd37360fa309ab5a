package facet

import (
	"fmt"
	"reflect"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/schema"
)

// Request is a reliable message, the question Q, that gets a reply R, an error or a time-out.
type Request[Q, R any] struct{ route *route }

// NewRequest declares a request. The direction is that of the question.
func NewRequest[Q, R any](name string, direction Direction, options ...Option) Request[Q, R] {
	return Request[Q, R]{newRoute("request", name, direction, options, reflect.TypeFor[Q](), reflect.TypeFor[R]())}
}

// Entry returns the request's entry for schema.New, which reports any fault in it.
func (r Request[Q, R]) Entry() schema.Entry { return r.route.entry() }

// Handle has fn answer players on the server. It calls reply once, then or in any later callback.
// Of an error, only the text given to Refuse reaches the player. The first handler alone is used.
func (r Request[Q, R]) Handle(n *Net, fn func(from *Player, question Q, reply func(R, error))) (cancel func()) {
	if fn == nil {
		return func() {}
	}
	return n.handle(r.route, ToServer, func(from *Player, call uint64, v reflect.Value) {
		fn(from, valueOf[Q](v), r.replier(n, from, call))
	})
}

// Receive is Handle for the server's questions to the local player.
func (r Request[Q, R]) Receive(n *Net, fn func(question Q, reply func(R, error))) (cancel func()) {
	if fn == nil {
		return func() {}
	}
	return n.handle(r.route, ToClients, func(_ *Player, call uint64, v reflect.Value) {
		fn(valueOf[Q](v), r.replier(n, nil, call))
	})
}

// Send asks the server. Unless it returns an error, done runs once, in a later callback: with the
// reply, an *Error from the server, or an error that wraps ErrNoReply or ErrNoLink.
func (r Request[Q, R]) Send(n *Net, question Q, done func(R, error)) error {
	return r.call(&n.guest.calls, done, func(call uint64) error { return sendUp(n, r.route, call, question) })
}

// SendTo is Send from the server to a player, whose reply is its own word.
func (r Request[Q, R]) SendTo(n *Net, to *Player, question Q, done func(R, error)) error {
	if to == nil || to.net != n || !to.link.Open() || to.dismissed != nil {
		return fmt.Errorf("%w: %v is for a player that is not here", ErrNoLink, r.route)
	}
	return r.call(&to.calls, done, func(call uint64) error {
		packet, err := recordOf(n, r.route, ToClients, call, question)
		if err != nil {
			return err
		}
		return n.host.post([]*Player{to}, packet[1:])
	})
}

func (r Request[Q, R]) call(cs *calls, done func(R, error), send func(call uint64) error) error {
	if len(cs.open) >= maxCalls {
		return fmt.Errorf("%w: %d requests are waiting for replies", ErrLimit, maxCalls)
	}
	if err := send(cs.last + 1); err != nil {
		return err
	}
	cs.last++
	cs.open = append(cs.open, call{cs.last, time.Now().Add(r.route.timeout), func(data []byte, err error) {
		var reply, zero R
		if err == nil && (len(data) > r.route.maxSize || r.route.codecs[1].DecodeBare(data, reflect.ValueOf(&reply).Elem()) != nil) {
			reply, err = zero, &Error{Malformed, "the reply"}
		}
		if err != nil {
			err = fmt.Errorf("facet: %v: %w", r.route, err)
		}
		if done != nil {
			done(reply, err)
		}
	}})
	return nil
}

// linkNumber tells apart the links to a player, or with nil to the server. It is 0 while there is none.
func (n *Net) linkNumber(p *Player) uint64 {
	switch {
	case p == nil && n.guest.link.Open():
		return n.guest.links
	case p != nil && p.link.Open():
		return p.links
	}
	return 0
}

func (r Request[Q, R]) replier(n *Net, to *Player, call uint64) func(R, error) {
	asked, replied := n.linkNumber(to), false
	return func(v R, err error) {
		if replied || n.linkNumber(to) != asked { // a later link numbers its calls afresh
			return
		}
		replied = true
		var body []byte
		if err == nil {
			body, err = encode(envelope.AppendNumbers(nil, call, 0), r.route, 1, v)
		}
		if err == nil {
			if !n.sendReply(to, body) {
				n.refuseCall(to, call, &Error{Busy, "too many messages were waiting"})
			}
			return
		}
		why, deliberate := publicPart(err)
		if !deliberate {
			n.report(fmt.Errorf("facet: replying to %v: %w", r.route, err))
		}
		n.refuseCall(to, call, why)
	}
}

// refuseCall replies with an error, unless call is 0, which is a message's.
func (n *Net) refuseCall(to *Player, call uint64, why *Error) {
	if call != 0 {
		n.sendReply(to, append(envelope.AppendNumbers(nil, call, uint64(why.Reason)), envelope.Clip(why.Text)...))
	}
}

// sendReply reports whether there was room for the reply. An asker that gets no answer times out.
func (n *Net) sendReply(to *Player, body []byte) bool {
	if to == nil {
		return n.guest.link.Open() && n.guest.writer.flush() == nil && n.sendRecord(&n.guest.link, envelope.Reply, body, false) == nil
	}
	record := envelope.AppendRecord(nil, envelope.Reply, body)
	if !n.host.hasRoom(to, record) {
		return false
	}
	n.host.enqueue(to, record)
	return true
}
