package facet

import (
	"errors"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/transport"
)

// newLink returns a link whose peer may send messages of up to maxMessage bytes.
func (n *Net) newLink(conn transport.Conn, maxMessage int, inProcess bool) link.Link {
	return link.New(conn, n.now, link.Settings{Totals: &n.totals, Store: &n.store, MaxMessage: maxMessage, InProcess: inProcess})
}

// closeLink closes l, and lets Close wait for what its carrier still has to send.
func (n *Net) closeLink(l *link.Link, why *Error) {
	if l.Open() {
		n.background.Go(l.Close(uint32(why.Reason), why.Text))
	}
}

// sendRecord sends a packet of one record.
func (n *Net) sendRecord(l *link.Link, kind envelope.Kind, body []byte, datagram bool) error {
	packet := envelope.AppendRecord(append(n.scratch[:0], envelope.PacketKind), kind, body)
	n.keepScratch(packet)
	if datagram {
		return l.SendDatagram(n.now, packet)
	}
	return n.guest.sendStream(packet)
}

// keepScratch keeps a buffer for the next packet, unless a full state has made it large.
func (n *Net) keepScratch(buf []byte) {
	if cap(buf) <= 1<<20 {
		n.scratch = buf
	}
}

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
