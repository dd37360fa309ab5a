package facet

import (
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/pace"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// receive handles what p has sent, as far as its inbound budget goes, and its deadlines.
func (h *host) receive(p *Player) {
	n := h.net
	if p.link.conn == nil {
		if n.now.Sub(p.suspendedAt) >= n.cfg.ResumeGrace {
			p.dismiss(&Error{LinkLost, "it did not come back in time"})
		}
		return
	}
	for p.dismissed == nil && len(n.loop.deferred) == 0 {
		msg, ok, err := p.link.poll(n.now)
		if err != nil {
			h.lose(p, playerReason(err))
			return
		}
		if !ok || !h.receivePacket(p, msg) {
			break
		}
	}
	if p.calls.expire(n.now); !p.local && n.now.Sub(p.link.heard) >= n.cfg.serverIdle() {
		h.lose(p, &Error{LinkLost, "timed out"})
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
	if p.local || p.inbound.Take(h.net.now, pace.Limit{Rate: rate, Burst: inboundBurst * rate}, float64(cost)) {
		return true
	}
	if h.stats.Refused.Floods++; !datagram {
		p.dismiss(&Error{Reason: Flooding})
	}
	return false
}

// receivePacket reports whether to go on reading.
func (h *host) receivePacket(p *Player, msg transport.Message) bool {
	if !h.spend(p, len(msg.Data)+recordCost, msg.Datagram) {
		return false
	}
	records, err := envelope.ParsePacket(msg.Data)
	if err != nil {
		h.malformed(p, msg.Datagram, err.Error())
		return true
	}
	for kind, body := range records.All() {
		if p.dismissed != nil || !h.spend(p, recordCost, msg.Datagram) {
			return false
		}
		if !h.receiveRecord(p, kind, body, msg.Datagram) {
			h.malformed(p, msg.Datagram, "a record that is bad, or not a client's to send")
		}
	}
	return true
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
			h.pause(p)
		}
		return true
	}
	return false
}
