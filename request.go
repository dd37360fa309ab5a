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
	if to == nil || to.net != n || to.link.conn == nil || to.dismissed != nil {
		return fmt.Errorf("%w: %v is for a player that is not here", ErrNoLink, r.route)
	}
	return r.call(&to.calls, done, func(call uint64) error {
		packet, err := recordOf(n, r.route, ToClients, call, question)
		if err == nil {
			n.host.enqueue(to, packet[1:])
		}
		return err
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

// linkTo returns the link to a player, or with nil to the server.
func (n *Net) linkTo(p *Player) *link {
	if p == nil {
		return &n.guest.link
	}
	return &p.link
}

func (r Request[Q, R]) replier(n *Net, to *Player, call uint64) func(R, error) {
	asked, replied := n.linkTo(to).opened, false
	return func(v R, err error) {
		if replied || n.linkTo(to).opened != asked { // a later link numbers its calls afresh
			return
		}
		replied = true
		var body []byte
		if err == nil {
			body, err = encode(envelope.AppendNumbers(nil, call, 0), r.route, 1, v)
		}
		if err == nil {
			n.sendReply(to, body)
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

func (n *Net) sendReply(to *Player, body []byte) {
	if to != nil {
		n.host.enqueue(to, envelope.AppendRecord(nil, envelope.Reply, body))
		return
	}
	if n.guest.writer.flush() == nil {
		_ = n.sendRecord(&n.guest.link, envelope.Reply, body, false) // the asker times out
	}
}
