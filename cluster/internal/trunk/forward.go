package trunk

import (
	"context"
	"errors"

	"github.com/facet/facet/transport"
)

// Wait returns why nothing more is sent on the connection that Dial was given: the lane has ended, or
// that connection had no room for a message. All that came earlier has been sent on it by then.
func (l *Lane) Wait() error {
	_, _, err := l.inbox.Take(context.Background()) // the inbox of such a lane holds only its end
	return err
}

// forward sends a message to the player. It runs in Deliver, since a send never blocks and a goroutine
// for each lane would have to be woken. The message counts in the other end's backlog until it has left
// the player's connection too, which is how a slow player holds the room back.
func (l *Lane) forward(msg []byte) {
	if !l.forwards() {
		return
	}
	l.t.e.delivery.gather(l)
	// If the connection has ended, whoever reads it closes the lane, after its last messages.
	if err := l.beyond.Send(msg); errors.Is(err, transport.ErrBacklog) || errors.Is(err, transport.ErrTooLarge) {
		l.overflowed = true
		l.inbox.End(err)
		return
	}
	l.take(len(msg))
}

func (l *Lane) forwardDatagram(msg []byte) {
	if l.forwards() {
		l.t.e.delivery.gather(l)
		_ = l.beyond.SendDatagram(msg) // it may be lost
	}
}

func (l *Lane) forwards() bool { return l.err == nil && !l.overflowed }

// A holder is a connection that can put several messages in one packet.
type holder interface{ HoldUntilFlush() }

// gather has what the batch holds for l's player leave together, at flush. A lane's records come one
// after another, so only the last lane is compared.
func (d *delivery) gather(l *Lane) {
	if n := len(d.unflushed); n > 0 && d.unflushed[n-1] == l {
		return
	}
	d.unflushed = append(d.unflushed, l)
	if h, ok := l.beyond.(holder); ok {
		h.HoldUntilFlush()
	}
}

// flush tells the players' connections that the batch has nothing more for them.
func (d *delivery) flush() {
	for _, l := range d.unflushed {
		transport.Flush(l.beyond)
	}
	clear(d.unflushed)
	d.unflushed = d.unflushed[:0]
}
