package link

import (
	"errors"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

const (
	// HeartbeatEvery is the longest that an end lets the stream, or datagrams, go unused.
	HeartbeatEvery = time.Second
	// rideAlong is how much sooner a heartbeat goes, if it can then share a packet.
	rideAlong = 100 * time.Millisecond
	// leastStall keeps a short idle time-out from ending a stream that is only retransmitting.
	leastStall = 5 * time.Second
)

// The ways in which Check finds a link dead.
var (
	errSilent  = errors.New("timed out")
	errStalled = errors.New("the stream has stalled")
)

// pulse is when a link last showed life, in each direction.
type pulse struct {
	heard, streamHeard       time.Time
	datagramSent, streamSent time.Time

	// While no reliable message comes, the carrier's count of stream bytes is sampled.
	sampledAt time.Time
	sample    uint64
}

func newPulse(now time.Time) pulse {
	return pulse{heard: now, streamHeard: now, datagramSent: now, streamSent: now}
}

func (p *pulse) hear(now time.Time, datagram bool) {
	p.heard = now
	if !datagram {
		p.streamHeard = now
		p.sampledAt = time.Time{}
	}
}

func (p *pulse) sentAt(now time.Time) bool {
	return p.datagramSent.Equal(now) || p.streamSent.Equal(now)
}

// beatDue reports whether a heartbeat should follow the last message of its kind.
func (p *pulse) beatDue(now, last time.Time) bool {
	unused := now.Sub(last)
	return unused >= HeartbeatEvery || unused >= HeartbeatEvery-rideAlong && p.sentAt(now)
}

var heartbeat = []byte{envelope.PacketKind}

// Beat sends the heartbeats that are due. A datagram shows the peer that the link is alive, even
// behind a long message. One on the stream shows it that the stream is. Poll reports any failure.
func (l *Link) Beat(now time.Time) {
	if l.pulse.beatDue(now, l.pulse.datagramSent) {
		_ = l.SendDatagram(now, heartbeat)
	}
	if l.pulse.beatDue(now, l.pulse.streamSent) && l.conn.Stats().Queued == 0 {
		_ = l.SendNow(now, heartbeat)
	}
}

// Probe reports whether a connection that has no Link yet is still open. It costs one datagram.
func Probe(conn transport.Conn, totals *Totals) (open bool) {
	if conn.SendDatagram(heartbeat) != nil {
		return false
	}
	totals.Sent += uint64(len(heartbeat))
	return true
}

// Reassure is Probe with a heartbeat on the stream too, for a client that waits to be let in.
func Reassure(conn transport.Conn, totals *Totals) (open bool) {
	if conn.Send(heartbeat) == nil {
		totals.Sent += uint64(len(heartbeat))
	}
	return Probe(conn, totals)
}

// Check returns an error if nothing has come for idle, or nothing on a stream that has heartbeats.
// Part of a message counts as something, so a link that is delivering always passes.
func (l *Link) Check(now time.Time, idle time.Duration) error {
	l.sampleStream(now)
	switch {
	case now.Sub(l.pulse.heard) >= idle:
		return errSilent
	case l.paced && now.Sub(l.pulse.streamHeard) >= max(idle, leastStall):
		return errStalled
	}
	return nil
}

// sampleStream notices the bytes of a message that is not whole yet.
func (l *Link) sampleStream(now time.Time) {
	p := &l.pulse
	if now.Sub(p.streamHeard) < HeartbeatEvery || now.Sub(p.sampledAt) < HeartbeatEvery/2 {
		return
	}
	received := l.conn.Stats().StreamReceived
	if !p.sampledAt.IsZero() && received > p.sample {
		p.hear(now, false)
	}
	p.sampledAt, p.sample = now, received
}
