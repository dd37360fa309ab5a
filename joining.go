package facet

import (
	"crypto/rand"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/transport"
)

// joinLocal gives the Net its own player, over a loopback link.
func (h *host) joinLocal() {
	if h.local != nil || h.net.cfg.Dedicated {
		return
	}
	here, there := transport.Pipe()
	h.net.guest.attach(there)
	h.join(&entrant{conn: here, abilities: envelope.Ours, applicant: Applicant{Name: h.net.cfg.Name, Peer: here.Peer()}}, true)
}

// joinEntrants lets in as many as this tick has room for. Those who are turned away, or have given
// up, take no turn.
func (h *host) joinEntrants() {
	h.gate.locked(func() { h.gate.farewells.expire(h.net.now) })
	h.lineUp()
	for h.open && h.entryTurns > 0 {
		e := h.nextEntrant() // the rest stay where closeGate finds them, should a callback panic
		if e == nil {
			break
		}
		if h.enter(e) {
			h.entryTurns--
		}
	}
	h.beatEntrants()
}

// enter reports whether the entrant has joined or resumed.
func (h *host) enter(e *entrant) bool {
	if !link.Probe(e.conn, &h.net.totals) {
		h.turnAway(e, &Error{Reason: LinkLost})
		return false
	}
	if p := h.gate.playerOf(e); p != nil && p.dismissed != nil { // by an earlier entrant's callback
		h.removeDismissed()
	}
	if h.gate.sayFarewell(e) {
		h.freeSlot(e)
		return false
	}
	p, why := h.identify(e)
	switch {
	case why != nil:
		h.turnAway(e, why)
	case p != nil:
		h.resume(p, e)
	default:
		h.join(e, false)
	}
	return why == nil
}

// identify returns the player that an entrant resumes, or nil for a newcomer, who then has a slot.
func (h *host) identify(e *entrant) (p *Player, why *Error) {
	g := &h.gate
	p = g.playerOf(e)
	g.locked(func() {
		if p != nil && p.account != e.admission.Account {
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

func (h *host) turnAway(e *entrant, why *Error) {
	h.freeSlot(e)
	h.gate.refused.refuse(e.conn, why)
}

func (h *host) freeSlot(e *entrant) {
	if e.reserved {
		h.gate.locked(func() { h.gate.taken-- })
	}
}

func (h *host) join(e *entrant, local bool) {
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

func (h *host) resume(p *Player, e *entrant) {
	if p.link.Open() {
		h.suspend(p, &Error{Reason: Replaced})
	}
	if p.dismissed != nil { // by OnSuspend
		h.removeDismissed()
		if !h.gate.sayFarewell(e) {
			closeWith(e.conn, *p.goodbye(p.dismissed))
		}
		return
	}
	e.applicant.Name = p.Name() // the one that the other players know
	p.applicant = e.applicant
	h.welcome(p, e, true)
	fire(&h.net.events.resume, p)
}

// welcome gives p a link. Its full state follows at the next send, with the roster.
func (h *host) welcome(p *Player, e *entrant, resumed bool) {
	n := h.net
	p.link = n.newLink(e.conn, maxFromPlayer, p.local)
	p.link.Learn(e.abilities)
	p.links++
	p.grants = link.Grants{}
	p.flow = flow{began: n.now, needsRoster: true}
	greeting := envelope.Greeting{
		Player: uint32(p.id), Resumed: resumed, IdleMillis: envelope.Millis(n.cfg.serverIdle()),
		Tick: uint32(n.cfg.TickRate), Send: uint32(n.cfg.SendRate), Datagram: uint32(n.cfg.DatagramRate),
	}
	if !p.local {
		p.link.Condition(n.conditions)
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
	packet = (e.abilities & envelope.Ours).Append(packet)
	_ = p.link.SendNow(n.now, packet) // the next poll reports a failure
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
