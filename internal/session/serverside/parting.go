package serverside

import (
	"slices"

	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/gate"
	"github.com/facet/facet/internal/session/link"
)

// maxDiscards bounds what one Update reads, and drops, from the link of a player that has gone.
const maxDiscards = 64

// parting is the link of a player that was kicked or redirected. A close flushes for only a few
// seconds, so the link stays open until the client has read its goodbye and closes it.
type parting struct {
	link     link.Link
	why      *session.Error
	farewell *gate.Farewell // nil if the client cannot resume
	headway  headway
}

// sendAway tells a player that is leaving why, and ends its link if it has one.
func (s *Side) sendAway(p *Player) {
	why := p.dismissed
	if p.local || why.Reason != session.Kicked && why.Reason != session.Redirected {
		s.hangUp(p, why)
		return
	}
	farewell := s.keepFarewell(p)
	if !p.link.Open() {
		return
	}
	s.chargeStay(p, why.Reason)
	send := p.link.Send
	if !p.flow.mailWaits { // the rest of a large world is of no use to it
		p.link.Abandon()
		send = p.link.SendNow
	}
	_ = send(s.loop.Now, p.goodbye(why).Append(nil)) // the next poll reports a failure
	s.partings = append(s.partings, &parting{p.link, why, farewell, newHeadway(s.loop.Now, &p.link)})
	p.link = link.Link{}
}

// keepFarewell keeps p's goodbye for a client that comes back without having heard it. A client
// starts its grace only once it has noticed that its link is lost.
func (s *Side) keepFarewell(p *Player) *gate.Farewell {
	if s.cfg.ResumeGrace == 0 {
		return nil
	}
	f := &gate.Farewell{Goodbye: p.goodbye(p.dismissed), Tokens: p.tokens, Until: s.loop.Now.Add(s.cfg.IdleTimeout).Add(s.cfg.ResumeGrace)}
	if !p.link.Open() {
		f.Account = p.Admission.Account
	}
	s.gate.KeepFarewell(f)
	return f
}

// tendPartings keeps the parting links sending, and closes those that are over.
func (s *Side) tendPartings() {
	s.partings = slices.DeleteFunc(s.partings, func(p *parting) bool {
		if s.tend(p) {
			return false
		}
		why := p.why
		if p.farewell != nil { // a client that has not read its goodbye is to come back for it
			why = session.Because(session.LinkLost)
		}
		s.loop.CloseLink(&p.link, why)
		return true
	})
}

// tend reports whether the link is to stay open.
func (s *Side) tend(p *parting) bool {
	now := s.loop.Now
	for range maxDiscards {
		_, more, err := p.link.Poll(now)
		if err != nil {
			if p.farewell != nil && session.ReasonOf(err).Reason == session.Left {
				s.gate.Settle(p.farewell)
			}
			return false
		}
		if !more {
			break
		}
	}
	p.link.Pump(now)
	p.link.Beat(now)
	p.link.Flush(now)
	_, left := p.link.Progress()
	still := p.headway.stillFor(now, left, s.drainedAt())
	return still < max(s.cfg.SlowTimeout, s.cfg.IdleTimeout) && p.link.Check(now, s.cfg.IdleTimeout) == nil
}

func (s *Side) closePartings() {
	for _, p := range s.partings {
		p.link.Drain(s.loop.Now)
		s.loop.CloseLink(&p.link, p.why)
	}
	s.partings = nil
}
