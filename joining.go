package facet

import (
	"crypto/rand"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

// joinLocal gives the Net its own player, over a loopback link.
func (h *host) joinLocal() {
	if h.local != nil || h.net.cfg.Dedicated {
		return
	}
	here, there := transport.Pipe()
	h.net.guest.attach(there)
	h.join(entrant{conn: here, applicant: Applicant{Name: h.net.cfg.Name, Peer: here.Peer()}}, true)
}

// joinEntrants lets in as many as this tick has room for.
func (h *host) joinEntrants() {
	for ; h.open && h.entryTurns > 0; h.entryTurns-- {
		next := h.gate.take(1) // the rest stay where closeGate finds them, should a callback panic
		if len(next) == 0 {
			return
		}
		e := next[0]
		switch p, why := h.identify(&e); {
		case why != nil:
			h.turnAway(e, why)
		case p != nil:
			h.resume(p, e)
		default:
			h.join(e, false)
		}
	}
}

// identify returns the player that an entrant resumes, or nil for a newcomer, who then has a slot.
func (h *host) identify(e *entrant) (p *Player, why *Error) {
	g := &h.gate
	g.locked(func() {
		if p = g.accounts[e.admission.Account]; e.applicant.Resuming {
			p = g.tokens[keyOf(e.token)]
		}
		if p != nil && (p.dismissed != nil || p.account != e.admission.Account) {
			p = nil
		}
		switch {
		case p == nil && e.applicant.Resuming:
			why = &Error{Reason: BadToken}
		case h.tooSoon(e, p):
			why = &Error{Busy, "this client has come and gone too often"}
		case p != nil && e.reserved:
			g.taken--
		case p == nil && (!e.reserved || g.draining):
			if why = g.vacancy(); why == nil {
				g.taken++
			}
		}
	})
	return p, why
}

func (h *host) turnAway(e entrant, why *Error) {
	if e.reserved {
		h.gate.locked(func() { h.gate.taken-- })
	}
	h.gate.refused.refuse(e.conn, why)
}

func (h *host) join(e entrant, local bool) {
	n := h.net
	p := &Player{
		Data: e.admission.Data, net: n, id: h.srv.AddPlayer(),
		applicant: e.applicant, account: e.admission.Account, joined: n.now, local: local,
	}
	if local {
		h.local = p
	}
	if p.account != "" {
		h.gate.locked(func() { h.gate.accounts[p.account] = p })
	}
	h.announce(p, envelope.Joined)
	h.players, h.byID[p.id] = append(h.players, p), p
	h.welcome(p, e, false)
	fire(&n.events.join, p)
}

func (h *host) resume(p *Player, e entrant) {
	if p.link.conn != nil {
		h.suspend(p, &Error{Reason: Replaced})
	}
	if p.dismissed != nil { // by OnSuspend
		e.reserved = false
		h.turnAway(e, p.dismissed)
		return
	}
	e.applicant.Name = p.Name() // the one that the other players know
	p.applicant = e.applicant
	h.welcome(p, e, true)
	fire(&h.net.events.resume, p)
}

// welcome gives p a link. Its full state follows at the next send, with the roster.
func (h *host) welcome(p *Player, e entrant, resumed bool) {
	n := h.net
	p.link, p.flow = n.newLink(e.conn), flow{began: n.now, needsRoster: true}
	greeting := envelope.Greeting{
		Player: uint32(p.id), Resumed: resumed, IdleMillis: envelope.Millis(n.cfg.serverIdle()),
		Tick: uint32(n.cfg.TickRate), Send: uint32(n.cfg.SendRate), Datagram: uint32(n.cfg.DatagramRate),
	}
	if !p.local {
		p.link.condition(n.conditions)
		if n.cfg.ResumeGrace > 0 {
			greeting.GraceMillis = envelope.Millis(n.cfg.ResumeGrace)
			_, _ = rand.Read(greeting.Token[:]) // it never fails
			h.setTokens(p, greeting.Token, e.token)
		}
	}
	if e.applicant.Tool {
		greeting.Handshake, _ = h.gate.agreed.MarshalBinary() // the schema has checked its size
	}
	packet := envelope.AppendRecord([]byte{envelope.PacketKind}, envelope.Welcome, greeting.Append(nil))
	_ = p.link.send(n.now, packet, false) // the next poll reports a failure
	n.report(h.srv.MarkPlayerReady(p.id))
}

// setTokens revokes p's tokens, and gives it these unless they are zero.
func (h *host) setTokens(p *Player, newest, older envelope.Token) {
	h.gate.locked(func() {
		for _, t := range p.tokens {
			delete(h.gate.tokens, keyOf(t))
		}
		p.tokens = [...]envelope.Token{newest, older}
		for _, t := range p.tokens {
			if t != (envelope.Token{}) {
				h.gate.tokens[keyOf(t)] = p
			}
		}
	})
}
