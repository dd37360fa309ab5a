package facet

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/internal/envelope"
)

// The pause between two attempts to reconnect doubles from the first to the last.
const firstBackoff, lastBackoff = 100 * time.Millisecond, 3 * time.Second

// maxRedirects bounds the redirects in a row, each within connectTimeout of the last.
const maxRedirects = 8

// lose handles the end of a link or of an attempt at one, and tries again if that can help.
func (g *guest) lose(why error) {
	n, r := g.net, g.remote
	if r == nil { // the loopback link: the local player joins anew
		n.host.dismissLocal(LinkLost)
		return
	}
	refusal, refused := errors.AsType[*Error](why)
	switch {
	case r.status == Online && r.grace > 0 && errors.Is(why, LinkLost):
		r.status, r.giveUpAt, r.backoff, r.retryAt = Reconnecting, n.now.Add(r.grace), firstBackoff, n.now
		r.failure = nil
		g.detach(false)
		fire(&n.events.linkLost, why)
		return
	case r.status != Reconnecting:
	case refused && refusal.Reason == BadToken && r.token != envelope.Token{}:
		r.token, r.retryAt = envelope.Token{}, n.now // start afresh
		g.detach(false)
		return
	case !refused || slices.Contains([]Reason{LinkLost, Busy, Internal}, refusal.Reason): // until checkDeadlines gives up
		// Half of the pause is random, so that a crowd does not come back all at once.
		r.retryAt = n.now.Add(r.backoff/2 + time.Duration(randomNumber()%uint64(r.backoff/2)))
		r.backoff, r.failure = min(2*r.backoff, lastBackoff), why
		r.cancelDial()
		g.detach(false)
		return
	}
	g.leave(why)
}

// giveUp ends the connection, and any attempt under way, when the grace is over.
func (g *guest) giveUp() {
	r := g.remote
	var why error = &Error{LinkLost, fmt.Sprintf("could not resume within %v", r.grace)}
	if r.failure != nil {
		why = fmt.Errorf("%w: %w", why, r.failure)
	}
	g.leave(why)
}

// leave ends the connection for good.
func (g *guest) leave(why error) {
	n, r := g.net, g.remote
	if r == nil {
		return
	}
	if g.ready {
		_ = g.writer.flush() // the link may be what has failed
	}
	r.cancelDial()
	g.detach(true)
	g.remote, n.game.Rates, n.game.Ticks = nil, n.ownRates(), n.host.ticks
	if r.result != nil {
		*r.result, r.result = why, nil
	}
	fire(&n.events.disconnect, why)
}

func (g *guest) receiveGoodbye(data []byte) {
	n, r := g.net, g.remote
	bye, err := envelope.ParseGoodbye(data)
	if err != nil {
		g.lose(&Error{Malformed, "the goodbye: " + err.Error()})
		return
	}
	if r == nil || Reason(bye.Reason) != Redirected {
		g.lose(&Error{Reason(bye.Reason), bye.Text})
		return
	}
	if n.now.Sub(r.redirectedAt) > connectTimeout {
		r.redirects = 0
	}
	if r.redirects++; r.redirects > maxRedirects {
		g.leave(&Error{Redirected, "too many redirects in a row"})
		return
	}
	if r.join.Room = bye.Room; bye.Addr != "" {
		r.join.Addr, r.join.Fingerprint = bye.Addr, bye.Fingerprint
	}
	if len(bye.Value) > 0 {
		r.join.Hello = bye.Value
	}
	r.status, r.token, r.retryAt, r.redirectedAt = Connecting, envelope.Token{}, n.now, n.now
	g.detach(true)
}
