package transport

import (
	"errors"
	"fmt"
	"math"
)

// After either of these errors the message was not queued, and the connection
// lives on. Test for them with [errors.Is].
var (
	// ErrBacklog says that too much is already waiting for the peer.
	ErrBacklog = errors.New("transport: backlog is full")
	// ErrTooLarge says that this connection can never carry the message.
	ErrTooLarge = errors.New("transport: message is too large")
)

// MaxDatagram is the size in bytes of the largest datagram that Facet's carriers
// take. It fits the smallest packet that QUIC allows, so what works on one path
// works on all.
const MaxDatagram = 1150

const (
	defaultDownstream = 64 << 20 // room for the full state of a large world
	defaultUpstream   = 1 << 20
	defaultHeadroom   = 1 << 20
)

// Limits bounds the reliable messages at one end of a connection, in bytes. A
// field that is not positive takes its default.
type Limits struct {
	// MaxSend is the largest message that Send takes: by default 64 MiB at the
	// listening end and 1 MiB at the dialling end.
	MaxSend int
	// MaxReceive is the largest message that the peer may send; a larger one
	// closes the connection with [CodeProtocol]. It defaults to the default of
	// the other end's MaxSend.
	MaxReceive int
	// Backlog is how much may wait to be sent: by default MaxSend plus 1 MiB.
	// A Backlog below MaxSend lowers MaxSend.
	Backlog int
}

// ForListener returns l with the defaults of a listening end filled in.
func (l Limits) ForListener() Limits { return l.fill(defaultDownstream, defaultUpstream) }

// ForDialer returns l with the defaults of a dialling end filled in.
func (l Limits) ForDialer() Limits { return l.fill(defaultUpstream, defaultDownstream) }

func (l Limits) fill(send, receive int) Limits {
	if l.MaxSend <= 0 {
		l.MaxSend = send
	}
	if l.MaxReceive <= 0 {
		l.MaxReceive = receive
	}
	if l.Backlog <= 0 {
		l.Backlog = min(l.MaxSend, math.MaxInt-defaultHeadroom) + defaultHeadroom
	}
	l.MaxSend = min(l.MaxSend, l.Backlog)
	return l
}

// Check returns the error that Send owes a message of size bytes while queued
// bytes are waiting, or nil. The defaults must have been filled in.
func (l Limits) Check(size, queued int) error {
	if size > l.MaxSend {
		return tooLarge(size, l.MaxSend)
	}
	// An empty message takes room too, or any number of them would fit.
	if max(size, 1) > l.Backlog-queued {
		return fmt.Errorf("%w: %d of %d bytes are in use, and the message has %d",
			ErrBacklog, queued, l.Backlog, size)
	}
	return nil
}

// CheckDatagram returns [ErrTooLarge] if size is above [MaxDatagram].
func CheckDatagram(size int) error {
	if size > MaxDatagram {
		return tooLarge(size, MaxDatagram)
	}
	return nil
}

func tooLarge(size, limit int) error {
	return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, limit)
}
