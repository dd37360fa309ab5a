package trunk

import (
	"context"
	"errors"
	"time"

	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
)

// errGone ends a lane whose other end gave up flushing.
var errGone = errors.New("the other end of the lane has gone")

// A Lane is one end of a player's connection across a trunk. It is a transport.Conn.
type Lane struct {
	t      *trunk
	id     uint64
	peer   transport.Peer
	limits transport.Limits
	theirs transport.Limits // what the other end may send
	eased  queue.Signal     // wakes a Relay that waits for the window to open
	inbox  *queue.Inbox
	done   chan struct{}  // closed once the trunk has forgotten it
	beyond transport.Conn // at a gateway, the player's own connection; otherwise nil

	// The trunk's mutex guards the rest.
	err error // why it ended
	place
	sweeps int
	// The bytes of messages that have crossed the trunk, whole or in part.
	streamSent, streamReceived uint64
	outbound
	inbound
}

func (t *trunk) newLane(id uint64, peer transport.Peer, out, in transport.Limits) *Lane {
	l := &Lane{
		t: t, id: id, peer: peer, limits: out, theirs: in,
		inbox: queue.NewInbox(queue.MaxMailbox), eased: queue.NewSignal(), done: make(chan struct{}),
	}
	t.lanes[id] = l
	return l
}

// wake puts l's records in the next batch, and sees that there is one soon.
func (l *Lane) wake() {
	if l.hasMore() {
		l.t.ready.join(l)
		l.t.schedule()
	}
}

// Send implements transport.Conn.
func (l *Lane) Send(msg []byte) error {
	l.t.mu.Lock()
	defer l.t.mu.Unlock()
	if l.err != nil {
		return l.err
	}
	if err := l.limits.Check(len(msg), l.queued()); err != nil {
		return err
	}
	l.push(msg)
	l.wake()
	return nil
}

// SendDatagram implements transport.Conn.
func (l *Lane) SendDatagram(msg []byte) error {
	l.t.mu.Lock()
	defer l.t.mu.Unlock()
	if l.err != nil {
		return l.err
	}
	if err := transport.CheckDatagram(len(msg)); err != nil {
		return err
	}
	l.mailbox.Push(msg)
	l.wake()
	return nil
}

// Flush supports transport.Flush.
func (l *Lane) Flush() {
	l.t.mu.Lock()
	defer l.t.mu.Unlock()
	if l.t.scheduled {
		l.t.hurry()
	}
}

// Receive implements transport.Conn.
func (l *Lane) Receive(ctx context.Context) (transport.Message, error) {
	data, datagram, err := l.inbox.Take(ctx)
	if err == nil && !datagram {
		l.t.mu.Lock()
		defer l.t.mu.Unlock()
		l.take(len(data))
	}
	return transport.Message{Data: data, Datagram: datagram}, err
}

// Relay sends msg on, and first waits while the other end is a window behind. Calls come one at a
// time.
func (l *Lane) Relay(msg transport.Message) error {
	if msg.Datagram {
		return l.SendDatagram(msg.Data)
	}
	for l.mustWait(len(msg.Data)) {
		<-l.eased
	}
	return l.Send(msg.Data)
}

func (l *Lane) mustWait(size int) bool {
	l.t.mu.Lock()
	defer l.t.mu.Unlock()
	return l.err == nil && (l.queued() >= laneWindow || errors.Is(l.limits.Check(size, l.queued()), transport.ErrBacklog))
}

// Close implements transport.Conn.
func (l *Lane) Close(code uint32, reason string) error {
	l.t.mu.Lock()
	defer l.t.mu.Unlock()
	l.close(code, reason)
	return nil
}

// CloseSend is Close, except that if the other end closed first, its last messages can still be
// received.
func (l *Lane) CloseSend(code uint32, reason string) {
	l.t.mu.Lock()
	defer l.t.mu.Unlock()
	if l.err == nil {
		l.close(code, reason)
	}
}

func (l *Lane) close(code uint32, reason string) {
	if l.err == nil {
		l.goodbye = transport.NewCloseError(code, reason)
		l.err = l.goodbye
		l.flushBy = time.Now().Add(transport.FlushTimeout)
		l.wake()
		l.eased.Notify()
	}
	l.inbox.Discard(l.err)
}

// finish takes l out of its trunk. What has arrived can still be received.
func (l *Lane) finish(why error) {
	if l.err == nil {
		l.err = why
	}
	l.inbox.End(l.err)
	l.eased.Notify()
	l.outbound = outbound{}
	l.partial = nil
	delete(l.t.lanes, l.id)
	l.t.e.acceptor.Forget(l)
	close(l.done)
}

// leave finishes the lane, and tells the other end that it has gone.
func (l *Lane) leave(why error) {
	l.finish(why)
	l.owesGone = true
	l.wake()
}

// sweep gives up on a close that has not flushed in time, and notes which reports are due.
func (l *Lane) sweep() {
	if !l.flushBy.IsZero() && time.Now().After(l.flushBy) {
		l.leave(errGone)
		return
	}
	const sweepsPerStats = int(time.Second / sweepEvery)
	l.sweeps++
	l.owesStats = l.owesStats || l.beyond != nil && l.sweeps%sweepsPerStats == 0
	l.owesCredit = l.owesCredit || l.taken != l.credited || l.saidBeyond > 0
	if l.hasMore() {
		l.t.ready.join(l)
	}
}

// Linger supports transport.Linger. It returns when the other end has had the close.
func (l *Lane) Linger(ctx context.Context) error {
	select {
	case <-l.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Peer implements transport.Conn.
func (l *Lane) Peer() transport.Peer { return l.peer }

// Stats implements transport.Conn. The round trip, loss and totals are those of the connection
// beyond the other end, as of the last second. The streams' progress is that of both legs.
func (l *Lane) Stats() transport.Stats {
	l.t.mu.Lock()
	defer l.t.mu.Unlock()
	s := l.remote
	s.Queued = l.queued()
	s.Backlog = l.limits.Backlog
	s.MaxSend = l.limits.MaxSend
	s.MaxDatagram = transport.MaxDatagram
	s.DatagramsShed += l.mailbox.Shed
	s.StreamSent = l.progress(l.streamSent, s.StreamSent)
	s.StreamReceived = l.progress(l.streamReceived, s.StreamReceived)
	return s
}

// progress adds the bytes that have crossed the trunk to those that have crossed the connection beyond it.
// If that connection does not count its own, the result is 0, for unknown: a message that had crossed the
// trunk would otherwise seem stuck.
func (l *Lane) progress(onTrunk, beyond uint64) uint64 {
	if l.hasRemote && beyond == 0 {
		return 0
	}
	return onTrunk + beyond
}
