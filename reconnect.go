package facet

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

// The pause between two attempts to reconnect doubles from the first to the last.
const firstBackoff, lastBackoff = 100 * time.Millisecond, 3 * time.Second

const (
	// maxRedirects bounds the redirects in a row with no play between them.
	maxRedirects = 8
	// crowdPatience is how long a client goes on dialling a carrier that has too many joining at once.
	crowdPatience = 30 * time.Second
)

func (r *remote) retrying() bool { return !r.giveUpAt.IsZero() }

// retryFor has lost links and failed dials tried again for a while, starting at once.
func (r *remote) retryFor(now time.Time, patience time.Duration) {
	r.giveUpAt = now.Add(patience)
	r.patience = patience
	r.retryAt = now
	r.backoff = firstBackoff
	r.failure = nil
}

// outwaitCrowd runs when the server's carrier has turned this client away for now.
func (g *guest) outwaitCrowd() {
	if r := g.remote; r != nil && !r.retrying() {
		r.retryFor(g.net.now, crowdPatience)
	}
}

// loseLink is lose for the error that ended a link.
func (g *guest) loseLink(err error) {
	if closed, ok := errors.AsType[*transport.CloseError](err); ok && closed.Code == transport.CodeBusy && !g.welcomed {
		g.outwaitCrowd()
	}
	g.lose(reasonOf(err))
}

// lose handles the end of a link or of an attempt at one, and tries again if that can help.
func (g *guest) lose(why error) {
	n, r := g.net, g.remote
	if r == nil { // the loopback link: the local player joins anew
		n.host.dismissLocal(LinkLost)
		return
	}
	refusal, refused := errors.AsType[*Error](why)
	switch {
	case g.welcomed && r.grace > 0 && errors.Is(why, LinkLost):
		g.startResuming(why)
	case !r.retrying():
		g.leave(why)
	case refused && refusal.Reason == BadToken && r.token != envelope.Token{}:
		r.token = envelope.Token{} // start afresh
		r.retryAt = n.now
		g.detach(false)
	case !refused || g.mayPass(refusal.Reason): // until checkDeadlines gives up
		// Half of the pause is random, so that a crowd does not come back all at once.
		r.retryAt = n.now.Add(r.backoff/2 + time.Duration(randomNumber()%uint64(r.backoff/2)))
		r.backoff = min(2*r.backoff, lastBackoff)
		r.failure = why
		r.cancelDial()
		g.detach(false)
	default:
		g.leave(why)
	}
}

// mayPass reports whether an attempt that ended for this reason is worth repeating. A server calls a
// hello malformed if an outage has held it up.
func (g *guest) mayPass(why Reason) bool {
	return why == LinkLost || why == Busy || why == Internal || why == Malformed && !g.welcomed
}

// startResuming runs when a player's link is lost, even one that has not had its full state yet.
func (g *guest) startResuming(why error) {
	r := g.remote
	playing := r.status == Online
	if playing {
		r.status = Reconnecting
	}
	r.retryFor(g.net.now, r.grace)
	g.detach(false)
	if playing {
		fire(&g.net.events.linkLost, why)
	}
}

// giveUp ends the connection, and any attempt under way, when the time for trying is over.
func (g *guest) giveUp() {
	r := g.remote
	var why error = &Error{LinkLost, fmt.Sprintf("could not resume within %v", r.patience)}
	if r.status == Connecting && r.token == (envelope.Token{}) {
		why = &Error{Busy, fmt.Sprintf("could not join within %v", r.patience)}
	}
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
	r := g.remote
	bye, err := envelope.ParseGoodbye(data)
	if err != nil {
		g.lose(&Error{Malformed, "the goodbye: " + err.Error()})
		return
	}
	if r == nil || Reason(bye.Reason) != Redirected {
		g.lose(&Error{Reason(bye.Reason), bye.Text})
		return
	}
	r.redirects++
	if r.redirects > maxRedirects {
		g.leave(&Error{Redirected, "too many redirects in a row"})
		return
	}
	g.follow(Redirect{Addr: bye.Addr, Fingerprint: bye.Fingerprint, Room: bye.Room, Hello: bye.Value})
}

// follow starts to join where a redirect points.
func (g *guest) follow(to Redirect) {
	r := g.remote
	r.join.Room = to.Room
	if to.Addr != "" {
		r.join.Addr, r.join.Fingerprint = to.Addr, to.Fingerprint
	}
	if len(to.Hello) > 0 {
		r.join.Hello = slices.Clone(to.Hello)
	}
	r.status = Connecting
	r.token = envelope.Token{}
	r.retryAt = g.net.now
	r.giveUpAt = time.Time{}
	g.detach(true)
	fire(&g.net.events.redirect, to)
}
