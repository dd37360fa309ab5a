package facet

import (
	"slices"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/link"
)

// maxDiscards bounds what one Update reads, and drops, from the link of a player that has gone.
const maxDiscards = 64

// parting is the link of a player that was kicked or redirected. A close flushes for only a few
// seconds, so the link stays open until the client has read its goodbye and closes it.
type parting struct {
	link     link.Link
	why      *Error
	farewell *farewell // nil if the client cannot resume
	deadline time.Time
}

// sendAway tells a player that is leaving why, and ends its link if it has one.
func (h *host) sendAway(p *Player) {
	n, why := h.net, p.dismissed
	if p.local || why.Reason != Kicked && why.Reason != Redirected {
		h.hangUp(p, why)
		return
	}
	f := h.keepFarewell(p)
	if !p.link.Open() {
		return
	}
	h.chargeStay(p, why.Reason)
	_ = p.link.Send(n.now, p.goodbye(why).Append(nil)) // the next poll reports a failure
	h.partings = append(h.partings, &parting{p.link, why, f, n.now.Add(max(n.cfg.SlowTimeout, n.cfg.serverIdle()))})
	p.link = link.Link{}
}

func (p *Player) goodbye(why *Error) *envelope.Goodbye {
	to := p.redirect
	return &envelope.Goodbye{
		Reason: uint8(why.Reason), Text: why.Text, Addr: to.Addr, Fingerprint: to.Fingerprint, Room: to.Room, Value: to.Hello,
	}
}

// keepFarewell keeps p's goodbye for a client that comes back without having heard it. A client
// starts its grace only once it has noticed that its link is lost.
func (h *host) keepFarewell(p *Player) *farewell {
	n := h.net
	if n.cfg.ResumeGrace == 0 {
		return nil
	}
	f := &farewell{goodbye: *p.goodbye(p.dismissed), tokens: p.tokens, until: n.now.Add(n.cfg.serverIdle()).Add(n.cfg.ResumeGrace)}
	if !p.link.Open() {
		f.account = p.account
	}
	h.gate.locked(func() { h.gate.farewells.add(f) })
	return f
}

// tendPartings keeps the parting links sending, and closes those that are over.
func (h *host) tendPartings() {
	h.partings = slices.DeleteFunc(h.partings, func(p *parting) bool {
		over := h.tend(p)
		if over {
			h.net.closeLink(&p.link, p.why)
		}
		return over
	})
}

func (h *host) tend(p *parting) (over bool) {
	n := h.net
	for range maxDiscards {
		_, more, err := p.link.Poll(n.now)
		if err != nil && p.farewell != nil && reasonOf(err).Reason == Left {
			h.gate.locked(func() { h.gate.farewells.settle(p.farewell) })
		}
		if err != nil {
			return true
		}
		if !more {
			break
		}
	}
	p.link.Pump(n.now)
	p.link.Beat(n.now)
	p.link.Flush(n.now)
	return !n.now.Before(p.deadline) || p.link.Check(n.now, n.cfg.serverIdle()) != nil
}

func (h *host) closePartings() {
	for _, p := range h.partings {
		p.link.Drain(h.net.now)
		h.net.closeLink(&p.link, p.why)
	}
	h.partings = nil
}
