package facet

import (
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/pace"
	"github.com/facet/facet/internal/tap"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// flow is the state of what one link is being sent.
type flow struct {
	began       time.Time
	needsRoster bool
	current     bool      // it has had a full state since it was last paused
	pausedAt    time.Time // zero: it is not
	fullSize    int       // of a full state that may still be on its way

	allowance   pace.Allowance
	streamBytes int // since the last datagram collect
	datagrams   int // in this one

	notices []notice // since the last stream collect
}

// notice is a record for a player that may still have it when the next frame is made.
type notice struct {
	may    func(filter.Player) bool
	record []byte
}

// enqueue keeps records for after p's next frame.
func (h *host) enqueue(p *Player, records []byte) {
	switch {
	case p.dismissed != nil:
	case len(p.waiting)+len(records) > h.net.cfg.MaxWaiting:
		p.waiting = nil
		p.dismiss(&Error{TooSlow, "too many messages were waiting"})
	default:
		p.waiting = append(p.waiting, records...)
	}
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

func (h *host) pause(p *Player) {
	h.srv.PausePlayer(p.id)
	if p.flow.current = false; p.flow.pausedAt.IsZero() {
		p.flow.pausedAt = h.net.now
	}
}

// regulate pauses a player whose stream is behind, and lets one go on whose stream has drained.
// One full state then stands for all the updates that it missed.
func (h *host) regulate(p *Player) {
	n, f, queued := h.net, &p.flow, p.link.conn.Stats().Queued
	drained := queued <= n.cfg.PauseAt/8
	if drained {
		f.fullSize = 0
	}
	switch {
	case f.pausedAt.IsZero():
		if queued > n.cfg.PauseAt+f.fullSize {
			h.stats.Pauses++
			h.pause(p)
		}
	case n.now.Sub(f.pausedAt) >= n.cfg.SlowTimeout && !p.local:
		p.dismiss(&Error{Reason: TooSlow})
	case drained:
		n.report(h.srv.MarkPlayerReady(p.id))
	}
}

func (h *host) sendStream() {
	for _, p := range h.players {
		if p.link.conn != nil {
			h.regulate(p)
		}
		h.enqueueNotices(p)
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
		if p.flow.current && p.link.conn != nil && len(p.waiting)+len(p.verdicts) > 0 {
			h.sendPacket(p, nil)
		}
	}
}

func (h *host) sendFrame(id filter.Player, frame []byte) {
	if p := h.byID[id]; p != nil {
		h.tellRecorders(id, frame)
		h.sendPacket(p, frame)
	}
}

func (h *host) tellRecorders(id filter.Player, buf []byte) {
	for fn := range h.net.game.OnBuffer.All() {
		fn(id, buf)
	}
}

// keptWaiting is the memory for waiting records that a player keeps between sends.
const keptWaiting = 16 << 10

// sendPacket sends a frame, which may be nil, and the records that wait for it.
func (h *host) sendPacket(p *Player, frame []byte) {
	n, f, msg := h.net, &p.flow, frame
	if f.needsRoster || len(p.waiting)+len(p.verdicts) > 0 {
		msg = append(n.scratch[:0], envelope.PacketKind)
		if frame != nil {
			msg = envelope.AppendRecord(msg, envelope.Frame, frame)
		}
		if f.needsRoster {
			msg = h.appendRoster(msg, p)
		}
		msg = append(h.appendVerdicts(msg, p), p.waiting...)
		n.keepScratch(msg)
	}
	switch err := p.link.send(n.now, msg, false); {
	case errors.Is(err, transport.ErrTooLarge):
		n.report(fmt.Errorf("facet: player %d: %w", p.id, err))
		p.dismiss(&Error{Internal, "the game's state is larger than this link can carry"})
	case err != nil: // the backlog is full, or the next poll finds the link gone
		if errors.Is(err, transport.ErrBacklog) {
			h.stats.Pauses++
		}
		h.pause(p)
	default:
		if frame != nil && wire.Kind(frame[0]) == wire.Restart {
			f.current, f.fullSize, f.pausedAt = true, len(msg), time.Time{}
		}
		f.needsRoster, f.streamBytes = false, f.streamBytes+len(msg)
		if p.waiting, p.verdicts = p.waiting[:0], p.verdicts[:0]; cap(p.waiting) > keptWaiting {
			p.waiting = nil
		}
	}
}

// keepScratch keeps a buffer for the next packet, unless a full state has made it large.
func (n *Net) keepScratch(buf []byte) {
	if cap(buf) <= 1<<20 {
		n.scratch = buf
	}
}

func (h *host) sendDatagrams() {
	n := h.net
	interval := time.Second / time.Duration(n.cfg.DatagramRate)
	for _, p := range h.players {
		if f := &p.flow; p.link.conn != nil && !p.local {
			h.srv.SetBudget(p.id, f.allowance.Budget(n.now, interval, f.streamBytes))
		}
		p.flow.streamBytes, p.flow.datagrams = 0, 0
	}
	h.srv.SetTick(h.ticks)
	for id, datagram := range h.srv.CollectUnreliable() {
		if p := h.byID[id]; p != nil {
			_ = p.link.send(n.now, datagram, true) // a datagram may be lost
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

func (h *host) sendStamps(t tap.Timeline, stream, datagrams bool) {
	n := h.net
	var room [64]byte
	for _, p := range h.players {
		if p.link.conn == nil || !p.flow.current {
			continue
		}
		sent := tap.Sent{Whole: stream && datagrams && !h.inside.Crowded(p.id), After: h.inside.Last(p.id), Seq: h.inside.Seq()}
		if datagrams {
			sent.Datagrams = p.flow.datagrams
		}
		_ = n.sendRecord(&p.link, envelope.Timeline, t.AppendStamp(room[:0], p.id, sent), true) // it may be lost
	}
}

func (h *host) tellViewers(may func(filter.Player) bool, body []byte) {
	record := envelope.AppendRecord(nil, envelope.Timeline, body)
	for _, p := range h.players {
		if p.flow.current && p.link.conn != nil && may(p.id) {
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

// sendRecord sends a packet of one record.
func (n *Net) sendRecord(l *link, kind envelope.Kind, body []byte, datagram bool) error {
	packet := envelope.AppendRecord(append(n.scratch[:0], envelope.PacketKind), kind, body)
	n.keepScratch(packet)
	return l.send(n.now, packet, datagram)
}
