package trunk

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// inbound is what a lane has received.
type inbound struct {
	partial         []byte // a message that is still arriving
	arrived         tally
	taken, credited tally           // what has been passed on, and how much of that the other end has been told of
	saidBeyond      int             // the backlog of the connection beyond, as last reported
	remote          transport.Stats // of the connection beyond the other end
	hasRemote       bool
	overflowed      bool // the connection beyond refused a message, so no later one may follow
}

// take counts a message as passed on by the lane, and has credit sent once half a window has been.
// The caller holds the trunk's mutex.
func (l *Lane) take(size int) {
	l.taken.add(size)
	if l.err == nil && (l.taken.bytes-l.credited.bytes >= laneWindow/2 || l.taken.messages-l.credited.messages >= laneWindowMessages/2) {
		l.owesCredit = true
		l.wake()
	}
}

// receive handles a record. Later versions may add numbers at the end of one.
func (l *Lane) receive(k kind, body []byte) error {
	r := wire.NewReader(body)
	switch k {
	case kindOpen:
		return errors.New("a lane was opened twice")
	case kindPart, kindLast:
		return l.receivePart(body, k == kindLast)
	case kindDatagram:
		if err := transport.CheckDatagram(len(body)); err != nil {
			return err
		}
		if l.beyond != nil {
			l.forwardDatagram(body)
		} else {
			l.inbox.Put(bytes.Clone(body), true)
		}
	case kindCredit:
		cleared := tally{r.Uvarint(), r.Uvarint()}
		beyond := r.Uvarint()
		if cleared.bytes > l.started.bytes || cleared.messages > l.started.messages {
			return errors.New("credit for what was never sent")
		}
		l.cleared = cleared
		l.heldBeyond = int(min(beyond, cleared.bytes, uint64(l.limits.Backlog)))
		l.wake()
		l.eased.Notify()
	case kindStats:
		l.remote = transport.Stats{
			RTT: time.Duration(r.Uvarint()) * time.Microsecond, Loss: float64(r.Uvarint()) / million,
			BytesSent: r.Uvarint(), BytesReceived: r.Uvarint(), PacketsSent: r.Uvarint(), PacketsLost: r.Uvarint(), DatagramsShed: r.Uvarint(),
		}
		l.hasRemote = true
		if r.Len() > 0 { // a gateway may leave these out
			l.remote.StreamSent = r.Uvarint()
			l.remote.StreamReceived = r.Uvarint()
		}
	case kindClose:
		closed := transport.NewCloseError(r.Uint32(), string(r.Rest()))
		closed.Remote = true
		if r.Err() == nil {
			l.leave(closed)
		}
	case kindGone:
		l.finish(errGone)
	}
	return r.Err()
}

// receivePart adds to the message that is arriving, and passes the message on after its last part.
func (l *Lane) receivePart(part []byte, isLast bool) error {
	if len(part) > l.theirs.MaxSend-len(l.partial) {
		return fmt.Errorf("a message is over %d bytes", l.theirs.MaxSend)
	}
	l.streamReceived += uint64(len(part))
	if !isLast {
		l.partial = append(l.partial, part...)
		return nil
	}
	msg := part
	if len(l.partial) > 0 || l.beyond == nil { // an inbox keeps what it is given, and a connection copies it
		l.partial = append(l.partial, part...)
		msg = l.partial
	}
	l.partial = nil
	l.arrived.add(len(msg))
	if l.arrived.bytes-l.taken.bytes > uint64(max(l.theirs.Backlog, 0)) {
		return fmt.Errorf("more was sent than the backlog of %d bytes", l.theirs.Backlog)
	}
	if l.beyond != nil {
		l.forward(msg)
	} else {
		l.inbox.Put(msg, false)
	}
	return nil
}
