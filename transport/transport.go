// Package transport is the seam between Facet and a network: a [Conn] carries
// reliable messages and datagrams, and sending on it never blocks.
//
// The package also has an in-process carrier ([Pipe], [Loopback]) and a bad
// network to test against ([Condition]). Carriers that open sockets live in
// packages of their own, so that a program links only those that it uses.
//
// # Writing a carrier
//
// Implement [Conn] and [Listener], and check them with package transporttest.
// [Limits.Check], [CheckDatagram] and [NewCloseError] give the errors that are owed.
//
// Neither interface will ever gain a method. A further ability is an optional
// method, reached through a function that also works without it, as [Linger] and
// [Flush] are. A Conn that wraps another passes both on, since embedding the
// interface hides them. The structs may gain fields, whose zero means unknown.
package transport

import (
	"context"
	"net"
	"time"
)

// A Conn is one end of a connection. It is safe for concurrent use, and either
// end may send first.
//
// Once it has ended, Send, SendDatagram and Receive return the error that ended
// it: a [*CloseError] if either end closed it, and another error if the connection
// was lost.
type Conn interface {
	// Send queues a copy of msg, to arrive whole, once and in order. It never
	// blocks. After [ErrBacklog] or [ErrTooLarge] nothing was queued, and the
	// connection lives on.
	Send(msg []byte) error

	// SendDatagram queues a copy of msg, which may be lost, repeated or
	// reordered. It never blocks: when the connection is behind, the oldest datagram
	// is shed. A msg longer than [Stats.MaxDatagram] gets [ErrTooLarge].
	SendDatagram(msg []byte) error

	// Receive returns the next message of either kind. When the peer has closed
	// or the connection is lost, it first returns all that had arrived.
	//
	// It consults ctx only if it has to wait, so a ctx that has already ended
	// polls. A Receive ended by ctx loses nothing and closes nothing.
	Receive(ctx context.Context) (Message, error)

	// Close returns at once, and flushes for up to [FlushTimeout]: the peer
	// receives what was sent before, and then a [*CloseError] with the code and
	// the reason, cut to [MaxReason] bytes. What this end has not yet received
	// is dropped. Closing again does nothing. See also [Linger].
	Close(code uint32, reason string) error

	// Peer describes the other end.
	Peer() Peer

	// Stats describes the connection as it is now.
	Stats() Stats
}

// A Listener accepts connections. It is safe for concurrent use.
//
// One whose clients trust it by a fingerprint has a method Fingerprint() string,
// whose result facet.Launch prints.
type Listener interface {
	// Accept returns the next connection, or [net.ErrClosed] after Close. If the
	// socket fails, the error wraps both that and the cause.
	Accept(ctx context.Context) (Conn, error)

	// Addr returns the address that the Listener is bound to.
	Addr() net.Addr

	// Close closes every connection that is still open, accepted or not, with
	// [CodeShutdown]. It returns when all have flushed, which takes at most
	// [FlushTimeout], and the address is free. Closing again does nothing.
	Close() error
}

// A Message is what one Send or SendDatagram carried.
type Message struct {
	Data     []byte // the receiver owns it
	Datagram bool
}

// Peer describes the other end of a connection. It holds plain types because
// net/http and crypto/tls would double the size of a wasm client. Its slices and
// maps are read-only.
type Peer struct {
	// Addr is the peer's address: host:port on a network.
	Addr string
	// Certificates is the chain that the peer presented, in DER, leaf first.
	Certificates [][]byte
	// Verified reports whether an authority that this end trusts signed the chain.
	Verified bool
	// Header holds the peer's HTTP headers, if the carrier has any.
	Header map[string][]string
}

// Stats describes one end of a connection. What a carrier cannot measure is zero.
type Stats struct {
	RTT  time.Duration // smoothed round trip
	Loss float64       // the share of all packets sent that were lost, 0 to 1

	Queued      int // bytes of reliable messages that wait in the backlog
	Backlog     int // the most that Queued may be
	MaxSend     int // bytes in the largest message that Send takes
	MaxDatagram int // bytes in the largest message that SendDatagram takes

	// StreamReceived grows as the bytes of reliable messages arrive, and StreamSent
	// as they are handed to the network, even in the middle of a message. They show
	// that a large message is moving. Only their growth has a meaning.
	StreamSent, StreamReceived uint64

	// Totals as on the wire, with the carrier's framing and retransmissions.
	BytesSent, BytesReceived uint64
	// PacketsLost falls when a packet that was given up for lost turns up.
	PacketsSent, PacketsLost uint64
	// DatagramsShed counts those dropped unsent because the connection was behind.
	DatagramsShed uint64
}
