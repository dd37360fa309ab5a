package facet

import (
	"context"
	"errors"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

// polling makes Receive return at once. Links are polled in Update, so they need no goroutines,
// and what waits is held by the transport, under its limits.
var polling = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// link is one end of a connection, as both a server and a client use it.
type link struct {
	conn        transport.Conn // nil: none
	opened      uint64         // numbers the Net's links from 1
	conditioner *transport.Conditioner
	heard, sent time.Time
	counts      *Stats
	received    uint64 // bytes
}

func (n *Net) newLink(conn transport.Conn) link {
	n.links++
	return link{conn: conn, opened: n.links, heard: n.now, sent: n.now, counts: &n.host.stats}
}

// poll returns the next message that has arrived, or false, with the error if the link has ended.
func (l *link) poll(now time.Time) (transport.Message, bool, error) {
	msg, err := l.conn.Receive(polling)
	if err != nil {
		if errors.Is(err, context.Canceled) {
			err = nil
		}
		return msg, false, err
	}
	l.heard, l.received = now, l.received+uint64(len(msg.Data))
	l.counts.BytesReceived += uint64(len(msg.Data))
	return msg, true, nil
}

func (l *link) send(now time.Time, msg []byte, datagram bool) (err error) {
	if datagram {
		err = l.conn.SendDatagram(msg)
	} else {
		err = l.conn.Send(msg)
	}
	if err == nil {
		l.sent = now
		l.counts.BytesSent += uint64(len(msg))
	}
	return err
}

var heartbeat = []byte{envelope.PacketKind}

// beat sends a heartbeat if one is due. It is a datagram, which a full stream does not hold up.
// The stream gets one too, since a link may carry no datagrams for a while, unless it is behind.
func (l *link) beat(now time.Time) {
	if now.Sub(l.sent) < heartbeatEvery {
		return
	}
	if _ = l.send(now, heartbeat, true); l.conn.Stats().Queued == 0 { // poll reports a failure
		_ = l.send(now, heartbeat, false)
	}
}

// flush tells a carrier that batches that this Update has no more to send.
func (l *link) flush(now time.Time) {
	if l.sent.Equal(now) {
		transport.Flush(l.conn)
	}
}

// closeLink closes l, and lets Close wait for what it still has to send.
func (n *Net) closeLink(l *link, why *Error) {
	if conn := l.conn; conn != nil {
		*l = link{}
		_ = conn.Close(uint32(why.Reason), why.Text) // it may have ended already
		n.background.Go(func() { _ = transport.Linger(context.Background(), conn) })
	}
}

// sayGoodbye sends a reason in full, ahead of the close, whose own text a carrier may cut or lose.
func sayGoodbye(conn transport.Conn, g envelope.Goodbye) { _ = conn.Send(g.Append(nil)) }

// reasonOf returns why a link ended, from its error.
func reasonOf(err error) *Error {
	if closed, ok := errors.AsType[*transport.CloseError](err); ok {
		switch code := closed.Code; {
		case code == transport.CodeShutdown:
			return &Error{Shutdown, closed.Reason}
		case code == transport.CodeBusy:
			return &Error{Busy, closed.Reason}
		case code == transport.CodeProtocol:
			return &Error{Malformed, closed.Reason}
		case code >= uint32(Left) && code <= uint32(lastReason):
			return &Error{Reason(code), closed.Reason}
		}
	}
	return &Error{LinkLost, err.Error()}
}
