package facet

import (
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// receive handles what p has sent, as far as its inbound budget goes, and its deadlines.
func (h *host) receive(p *Player) {
	n := h.net
	if !p.link.Open() {
		if !n.now.Before(p.graceEnds) {
			p.dismiss(&Error{LinkLost, "it did not come back in time"})
		}
		return
	}
	for p.dismissed == nil && len(n.loop.deferred) == 0 {
		msg, ok, err := p.link.Poll(n.now)
		if err != nil {
			h.lose(p, playerReason(err))
			return
		}
		if !ok || !h.receivePacket(p, msg) {
			break
		}
	}
	p.calls.expire(n.now)
	if p.local || !p.link.Open() {
		return
	}
	if p.link.Paced() {
		p.grants.TopUp(n.now, &p.link, &p.inbound, n.cfg.InboundRate)
	}
	if err := p.link.Check(n.now, n.cfg.serverIdle()); err != nil {
		h.lose(p, &Error{LinkLost, err.Error()})
	}
}

// playerReason is reasonOf, less the reasons and the words that are not a client's to give.
func playerReason(err error) *Error {
	switch why := reasonOf(err); why.Reason {
	case LinkLost, Malformed:
		return &Error{Reason: why.Reason}
	}
	return &Error{Reason: Left}
}

// spend charges p's inbound budget. Over it a datagram is dropped, but the stream cannot skip
// anything, so the player has to go.
func (h *host) spend(p *Player, cost int, datagram bool) bool {
	rate := float64(h.net.cfg.InboundRate)
	if p.local || p.inbound.Take(h.net.now, pace.Limit{Rate: rate, Burst: link.BurstSeconds * rate}, float64(cost)) {
		return true
	}
	h.flooding(p, datagram)
	return false
}

func (h *host) flooding(p *Player, datagram bool) {
	h.stats.Refused.Floods++
	if !datagram {
		p.dismiss(&Error{Reason: Flooding})
	}
}

// pay charges a packet and its first record: to p's credit if it gets any, or else to its budget.
func (h *host) pay(p *Player, msg transport.Message) bool {
	if msg.Datagram || p.local || !p.link.Paced() {
		return h.spend(p, int(link.Cost(msg.Data)), msg.Datagram)
	}
	covered := p.grants.Use(msg.Data)
	if !covered {
		h.flooding(p, false)
	}
	return covered
}

// receivePacket reports whether to go on reading.
func (h *host) receivePacket(p *Player, msg transport.Message) bool {
	if !h.pay(p, msg) {
		return false
	}
	records, err := unwrap(&p.link, msg)
	if err != nil {
		h.malformed(p, msg.Datagram, err.Error())
		return true
	}
	paid := true
	for kind, body := range records.All() {
		if p.dismissed != nil || !paid && !h.spend(p, link.RecordCost, msg.Datagram) {
			return false
		}
		paid = false
		if !h.receiveRecord(p, kind, body, msg.Datagram) {
			h.malformed(p, msg.Datagram, "a record that is bad, or not a client's to send")
		}
	}
	return true
}

// unwrap returns the records of a player's packet. A part that is not a message's last has none.
func unwrap(l *link.Link, msg transport.Message) (envelope.Records, error) {
	if msg.Datagram {
		return envelope.ParsePacket(msg.Data)
	}
	packet, whole, err := l.Unwrap(msg.Data)
	if !whole {
		return nil, err
	}
	return envelope.ParsePacket(packet)
}

func (h *host) malformed(p *Player, datagram bool, text string) {
	if h.stats.Refused.Malformed++; !datagram {
		p.dismiss(&Error{Malformed, text})
	}
}

// receiveRecord reports whether the record was well formed.
func (h *host) receiveRecord(p *Player, kind envelope.Kind, body []byte, datagram bool) bool {
	n := h.net
	switch {
	case n.game.Relay != nil && (kind == envelope.Message || kind == envelope.Request || kind == envelope.Write):
		return true // a spectator runs the game's code, which nobody here knows
	case kind == envelope.Message, kind == envelope.Request && !datagram:
		return n.deliver(p, kind, body, datagram)
	case kind == envelope.Ack:
		return h.srv.ApplyUpstream(p.id, body) == nil
	case kind == envelope.Timeline:
		if p.expectsRules() {
			h.inputCheck.arrived(&n.game)
		}
		return n.game.Timeline == nil || n.game.Timeline.FromPlayer(p.id, body)
	case kind == envelope.Report:
		r := wire.NewReader(body)
		report := pace.Report{Seq: r.Uvarint(), Held: time.Duration(r.Uint32()) * time.Millisecond, Received: r.Uvarint()}
		if r.Finish() != nil {
			return false
		}
		p.flow.allowance.Report(n.now, report)
		return true
	case datagram:
		return false
	case kind == envelope.Reply:
		return p.calls.reply(body)
	case kind == envelope.Write:
		return h.receiveWrite(p, body)
	case kind == envelope.TokenAck && len(body) == 0:
		h.setTokens(p, p.tokens[0], envelope.Token{})
		return true
	case kind == envelope.Resync && len(body) == 0:
		// A full state costs the server far more than these few bytes: a second's budget.
		if h.spend(p, n.cfg.InboundRate, false) {
			h.stats.Resyncs++
			h.restart(p, restarting)
		}
		return true
	}
	return false
}
