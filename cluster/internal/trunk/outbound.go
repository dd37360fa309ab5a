package trunk

import (
	"bytes"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
)

const (
	// No message starts across a trunk while this many bytes, or messages, wait on the other side.
	laneWindow, laneWindowMessages = 256 << 10, 4096
	// turn is the most that a lane puts in a batch, of its stream and again of its datagrams, before
	// the next lane has a go.
	turn = 32 << 10
	// million scales a share to a whole number.
	million = 1e6
)

// A tally counts reliable messages. An empty one counts a byte, as in transport.Limits.
type tally struct{ bytes, messages uint64 }

func (t *tally) add(size int) {
	t.bytes += uint64(max(size, 1))
	t.messages++
}

// outbound is what a lane has yet to send.
type outbound struct {
	opening []byte
	stream  bytes.Buffer
	sizes   queue.Ring[int] // of what is left of each message in stream
	begun   bool            // part of the first message has been sent
	mailbox queue.Mailbox
	goodbye *transport.CloseError
	flushBy time.Time

	owesCredit, owesStats, owesGone bool

	pushed, started, cleared tally // given to Send; begun on the trunk; taken at the other end
	heldBeyond               int   // bytes, of those, that still wait for the player
}

func (o *outbound) push(msg []byte) {
	o.stream.Write(msg)
	o.sizes.Push(len(msg))
	o.pushed.add(len(msg))
}

func (o *outbound) queued() int { return int(o.pushed.bytes-o.cleared.bytes) + o.heldBeyond }

// streamIsOpen reports whether the lane has reliable bytes that it may send now. A closing lane ignores
// the window, since its backlog can grow no more.
func (o *outbound) streamIsOpen() bool {
	return o.sizes.Len() > 0 && (o.begun || o.goodbye != nil ||
		int(o.started.bytes-o.cleared.bytes)+o.heldBeyond < laneWindow && o.started.messages-o.cleared.messages < laneWindowMessages)
}

func (o *outbound) hasMore() bool {
	return o.streamIsOpen() || o.mailbox.Len() > 0 || o.opening != nil || o.goodbye != nil || o.owesCredit || o.owesStats || o.owesGone
}

// appendTurn appends l's records for one turn, with about size bytes of its stream and of its datagrams.
func (l *Lane) appendTurn(dst []byte, size int) []byte {
	if l.opening != nil {
		dst = appendRecord(dst, kindOpen, l.id, l.opening)
		l.opening = nil
	}
	if l.owesCredit || l.owesStats {
		dst = l.appendReports(dst)
	}
	dst = l.appendDatagrams(l.appendStream(dst, size), size)
	if l.goodbye != nil && l.sizes.Len()+l.mailbox.Len() == 0 {
		body := append(envelope.AppendNumbers(nil, uint64(l.goodbye.Code)), l.goodbye.Reason...)
		dst = appendRecord(dst, kindClose, l.id, body)
		l.goodbye = nil
	}
	if l.owesGone {
		dst = appendRecord(dst, kindGone, l.id, nil)
		l.owesGone = false
	}
	return dst
}

func (l *Lane) appendStream(dst []byte, size int) []byte {
	for end := len(dst) + size; len(dst) < end && l.streamIsOpen(); {
		left := l.sizes.Front()
		if !l.begun {
			l.started.add(*left)
		}
		k := kindPart
		n := min(*left, end-len(dst))
		*left -= n
		if *left == 0 {
			k = kindLast
			l.sizes.Pop()
		}
		dst = appendRecord(dst, k, l.id, l.stream.Next(n))
		l.begun = k == kindPart
		l.streamSent += uint64(n)
	}
	if l.stream.Len() == 0 && l.stream.Cap() > turn {
		l.stream = bytes.Buffer{} // gives back the memory of a large message, such as a full state
	}
	return dst
}

func (l *Lane) appendDatagrams(dst []byte, size int) []byte {
	for end := len(dst) + size; len(dst) < end; {
		d := l.mailbox.Pop()
		if d == nil {
			break
		}
		dst = appendRecord(dst, kindDatagram, l.id, d.Data)
		d.Release()
	}
	return dst
}

func (l *Lane) appendReports(dst []byte) []byte {
	var s transport.Stats
	if l.beyond != nil {
		s = l.beyond.Stats()
	}
	var room [100]byte
	if l.owesCredit {
		l.credited = l.taken
		l.saidBeyond = s.Queued
		dst = appendRecord(dst, kindCredit, l.id, envelope.AppendNumbers(room[:0], l.taken.bytes, l.taken.messages, uint64(s.Queued)))
	}
	if l.owesStats {
		dst = appendRecord(dst, kindStats, l.id, envelope.AppendNumbers(room[:0], uint64(s.RTT.Microseconds()), uint64(s.Loss*million),
			s.BytesSent, s.BytesReceived, s.PacketsSent, s.PacketsLost, s.DatagramsShed, s.StreamSent, s.StreamReceived))
	}
	l.owesCredit = false
	l.owesStats = false
	return dst
}
