// Package framed makes a transport.Conn of any carrier that has a byte stream and
// datagrams. It supplies what they all need: framing, sends that never block,
// bounded queues, and a close that loses nothing.
//
// It imports no network library, so it is as light in wasm as package transport.
package framed

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
)

// A Carrier is an established connection. Its calls may block until it ends.
// Read, ReceiveDatagram, SendDatagram, and Write with TryWrite, are each called by
// one goroutine at a time.
//
// Any error ends the connection and is shown to the application, so a Carrier
// reports the peer's own close as a *transport.CloseError.
type Carrier interface {
	// Read and Write use the reliable stream.
	io.ReadWriter
	// TryWrite takes all of p without blocking, or none of it. It must bound
	// what it holds, and may always decline, in which case Write is used.
	TryWrite(p []byte) bool

	// SendDatagram must not retain p.
	SendDatagram(p []byte) error
	// ReceiveDatagram gives the caller its result to keep.
	ReceiveDatagram() ([]byte, error)

	// Abort ends the connection at once, tells the peer why if it can, and frees
	// its resources. It is called once, however the connection ended.
	Abort(code uint32, reason string)

	Peer() transport.Peer
	// Stats fills in what the carrier measures; Conn adds its queues and limits.
	Stats() transport.Stats
}

// Conn is a transport.Conn over a Carrier.
type Conn struct {
	carrier Carrier
	limits  transport.Limits
	frames  *frameReader
	inbox   *queue.Inbox

	wake    queue.Signal  // the writer has work
	stopped chan struct{} // closed when nothing more is to be sent
	done    chan struct{} // closed when the carrier is freed and the goroutines are gone
	workers sync.WaitGroup
	onDone  func() // may be nil

	mu         sync.Mutex
	backlog    backlog
	mailbox    queue.Mailbox
	held       bool                  // the writer waits for Flush
	unflushed  bool                  // it has work to do then
	blocked    bool                  // a goroutine is in, or between, calls to Write
	goodbye    *transport.CloseError // the close frame, until it joins the backlog
	flushTimer *time.Timer
	isStopped  bool
	err        error // why the connection ended; set before it stops if closed here
}

// New starts a connection over c. The defaults in limits must be filled in.
func New(c Carrier, limits transport.Limits) *Conn {
	conn := newConn(c, limits)
	conn.start()
	return conn
}

func newConn(c Carrier, limits transport.Limits) *Conn {
	conn := &Conn{
		carrier: c,
		limits:  limits,
		frames:  newFrameReader(c, limits.MaxReceive),
		inbox:   queue.NewInbox(maxInboxDatagrams),
		wake:    queue.NewSignal(),
		stopped: make(chan struct{}),
		done:    make(chan struct{}),
	}
	conn.workers.Add(3) // the three goroutines that start runs
	return conn
}

func (c *Conn) start() {
	for _, work := range []func() error{c.write, c.readStream, c.readDatagrams} {
		go c.run(work)
	}
}

// run ends the connection if work fails. The caller has added to c.workers.
func (c *Conn) run(work func() error) {
	defer c.workers.Done()
	if err := work(); err != nil {
		c.stop(err)
	}
}

// Send implements transport.Conn.
func (c *Conn) Send(msg []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	if err := c.limits.Check(len(msg), c.backlog.queued); err != nil {
		return err
	}
	c.backlog.pushMessage(msg)
	c.wakeWriter()
	return nil
}

// SendDatagram implements transport.Conn.
func (c *Conn) SendDatagram(msg []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	if err := transport.CheckDatagram(len(msg)); err != nil {
		return err
	}
	c.mailbox.Push(msg)
	c.wakeWriter()
	return nil
}

// Receive implements transport.Conn.
func (c *Conn) Receive(ctx context.Context) (transport.Message, error) {
	data, datagram, err := c.inbox.Take(ctx)
	return transport.Message{Data: data, Datagram: datagram}, err
}

// Peer implements transport.Conn.
func (c *Conn) Peer() transport.Peer { return c.carrier.Peer() }

// Stats implements transport.Conn.
func (c *Conn) Stats() transport.Stats {
	s := c.carrier.Stats()
	s.Backlog = c.limits.Backlog
	s.MaxSend = c.limits.MaxSend
	s.MaxDatagram = transport.MaxDatagram
	s.StreamReceived = c.frames.received.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	s.StreamSent = c.backlog.sent
	s.Queued = c.backlog.queued
	s.DatagramsShed += c.mailbox.Shed
	return s
}
