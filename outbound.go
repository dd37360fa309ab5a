package facet

import (
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// notice is a record for a player that may still have it when the next frame is made.
type notice struct {
	may    func(filter.Player) bool
	record []byte
}

func (h *host) send(stream, datagrams bool) {
	if stream {
		h.sendStream()
	}
	if datagrams {
		h.sendDatagrams()
	}
	if t := h.net.game.Timeline; t != nil {
		h.sendStamps(t, stream, datagrams)
	}
}

func (h *host) sendStream() {
	for _, p := range h.players {
		if p.link.Open() {
			h.regulate(p)
		}
		h.enqueueNotices(p)
		p.mail.fresh = 0
	}
	h.publishOwners()
	h.srv.SetTick(h.ticks)
	if relay := h.net.game.Relay; relay != nil {
		relay.Collect(h.sendFrame)
	} else {
		for id, frame := range h.srv.CollectUpdates() {
			h.sendFrame(id, frame)
		}
	}
	for fn := range h.net.game.OnCollected.All() {
		fn()
	}
	for _, p := range h.players {
		if p.flow.current && p.link.Open() && p.mail.size+len(p.verdicts) > 0 {
			h.sendPacket(p, nil)
		}
	}
}

func (h *host) sendFrame(id filter.Player, frame []byte) {
	switch p := h.byID[id]; {
	case p == nil || !p.link.Open():
	case wire.Kind(frame[0]) == wire.Restart && h.mustAwaitMemory(p, frame):
		h.restart(p, awaitingMemory)
	default:
		h.tellRecorders(id, frame)
		h.sendPacket(p, frame)
	}
}

func (h *host) tellRecorders(id filter.Player, buf []byte) {
	for fn := range h.net.game.OnBuffer.All() {
		fn(id, buf)
	}
}

// sendPacket sends a frame, which may be nil, and the records that wait for it.
func (h *host) sendPacket(p *Player, frame []byte) {
	n, f, msg := h.net, &p.flow, frame
	if f.needsRoster || p.mail.size+len(p.verdicts) > 0 {
		msg = append(n.scratch[:0], envelope.PacketKind)
		if frame != nil {
			msg = envelope.AppendRecord(msg, envelope.Frame, frame)
		}
		if f.needsRoster {
			msg = h.appendRoster(msg, p)
		}
		msg = h.appendVerdicts(msg, p)
		msg = p.mail.appendTo(msg)
		n.keepScratch(msg)
	}
	switch err := p.link.Send(n.now, msg); {
	case errors.Is(err, transport.ErrTooLarge):
		n.report(fmt.Errorf("facet: player %d: %w", p.id, err))
		p.dismiss(&Error{Internal, "the game's state is larger than this link can carry"})
	case err != nil: // the next poll finds the link gone
		h.restart(p, restarting)
	default:
		if frame != nil && wire.Kind(frame[0]) == wire.Restart {
			f.current = true
		}
		if len(msg) > n.cfg.PauseAt/2 {
			f.excused = max(f.excused, len(msg))
		}
		f.needsRoster = false
		f.streamBytes += len(msg)
		p.mail.clear()
		p.verdicts = p.verdicts[:0]
	}
}

func (h *host) sendDatagrams() {
	n := h.net
	interval := time.Second / time.Duration(n.cfg.DatagramRate)
	for _, p := range h.players {
		if f := &p.flow; p.link.Open() && !p.local {
			h.srv.SetBudget(p.id, f.allowance.Budget(n.now, interval, f.streamBytes))
		}
		p.flow.streamBytes, p.flow.datagrams = 0, 0
	}
	h.srv.SetTick(h.ticks)
	for id, datagram := range h.srv.CollectUnreliable() {
		if p := h.byID[id]; p != nil {
			_ = p.link.SendDatagram(n.now, datagram) // a datagram may be lost
			p.flow.datagrams++
			h.tellRecorders(id, datagram)
		}
	}
	for _, p := range h.players {
		if p.flow.datagrams > 0 {
			p.flow.allowance.Sent(n.now, h.inside.Seq(), h.inside.Crowded(p.id))
		}
	}
}

func (h *host) sendStamps(t access.Timeline, stream, datagrams bool) {
	n := h.net
	var room [64]byte
	for _, p := range h.players {
		if !p.link.Open() || !p.flow.current {
			continue
		}
		sent := access.Sent{Whole: stream && datagrams && !h.inside.Crowded(p.id), After: h.inside.Last(p.id), Seq: h.inside.Seq()}
		if datagrams {
			sent.Datagrams = p.flow.datagrams
		}
		_ = n.sendRecord(&p.link, envelope.Timeline, t.AppendStamp(room[:0], p.id, sent), true) // it may be lost
	}
}

func (h *host) tellViewers(may func(filter.Player) bool, body []byte) {
	record := envelope.AppendRecord(nil, envelope.Timeline, body)
	for _, p := range h.players {
		if p.flow.current && p.link.Open() && may(p.id) {
			p.flow.notices = append(p.flow.notices, notice{may, record})
		}
	}
}

func (h *host) enqueueNotices(p *Player) {
	for _, n := range p.flow.notices {
		if n.may(p.id) {
			h.enqueue(p, n.record)
		}
	}
	p.flow.notices = nil
}
