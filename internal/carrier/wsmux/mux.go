// Package wsmux makes a framed.Carrier of a WebSocket, native or a browser's.
//
// A browser can neither stop reading a WebSocket nor see what the kernel has yet to send, so
// flow control and the measure of delay are in the messages. Each starts with its kind:
//
//	stream:   0x00, data
//	datagram: 0x01, data
//	status:   0x02, stream bytes read (8 bytes), probes seen (8 bytes)
//	abort:    0x03, code (4 bytes), reason
//
// Numbers are big-endian. 0x80 added to the kind makes a message a probe, which asks for a status.
package wsmux

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/facet/facet/internal/carrier/framed"
	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
)

// Protocol is the WebSocket subprotocol. Its number is the version of the framing.
const Protocol = "facet.1"

const (
	kindStream = iota
	kindDatagram
	kindStatus
	kindAbort
	probeFlag = 0x80
)

const (
	// maxData is the most stream bytes in one message.
	maxData = 16 << 10
	// maxPiece is the most that this end puts in one. A browser shows nothing of a message until it
	// is whole, so a slow network is silent for as long as a piece takes: half a second at 64 kbit/s.
	maxPiece = 4000
	// MaxMessage is the size of the largest WebSocket message.
	MaxMessage = 1 + maxData

	// window is how many stream bytes may be sent ahead of the peer's reading.
	window = 1 << 20
	// creditStep is how much is read between two grants. A sender sees no progress between them.
	creditStep = 32 << 10
	// maxQuiet is how long this end may have sent nothing before stream bytes get a status in
	// return. Their sender's keep-alives wait behind them, so it might otherwise hear nothing.
	maxQuiet = 250 * time.Millisecond
	// maxDatagrams is how many may wait for ReceiveDatagram.
	maxDatagrams = 256
	// abortTimeout is how long the peer has to take the reason for an abort.
	abortTimeout = 250 * time.Millisecond
)

var errAborted = errors.New("wstransport: connection aborted")

// A Socket is the sending half of an open WebSocket. It is safe for concurrent use.
type Socket interface {
	// Send sends one binary message, and must not retain it. It may block until Close.
	Send(msg []byte) error
	// Close frees the socket without waiting for the peer. It is called once.
	Close()
}

// A Mux is a framed.Carrier. The socket's owner feeds it through Deliver and Fail.
type Mux struct {
	socket Socket
	peer   transport.Peer

	datagrams                     *queue.Inbox
	readable, writable, statusDue queue.Signal
	ended                         chan struct{} // closed once err is set
	gone                          queue.Signal  // the peer or the socket has ended
	idleTimeout                   time.Duration
	workers                       sync.WaitGroup

	mu                sync.Mutex
	err               error
	heard, spoke      time.Time // when a message last arrived, and when one was last sent
	unread            bytes.Buffer
	read, reported    uint64 // stream bytes taken by Read, and how many of them the peer has been told of
	written, credited uint64 // stream bytes sent, and how many of them the peer has read
	keepAlive         bool   // the next status may be a probe
	probesSeen        uint64
	gauge             gauge
	stats             transport.Stats
}

// New starts a Mux, which is lost if the peer is silent for idleTimeout.
func New(socket Socket, peer transport.Peer, idleTimeout time.Duration) *Mux {
	m := &Mux{
		socket:      socket,
		peer:        peer,
		datagrams:   queue.NewInbox(maxDatagrams),
		readable:    queue.NewSignal(),
		writable:    queue.NewSignal(),
		statusDue:   queue.NewSignal(),
		ended:       make(chan struct{}),
		gone:        queue.NewSignal(),
		idleTimeout: framed.IdleTimeout(idleTimeout),
		heard:       time.Now(),
		spoke:       time.Now(),
	}
	m.workers.Go(m.sendStatuses)
	m.workers.Go(m.watch)
	return m
}

// Fail records that the socket has ended. The first cause is the one reported.
func (m *Mux) Fail(cause error) {
	m.end(fmt.Errorf("wstransport: connection lost: %w", cause))
	m.gone.Notify()
}

// Refuse ends the connection because the peer broke the protocol.
func (m *Mux) Refuse(reason string) { m.end(framed.Violation(reason)) }

func (m *Mux) end(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err == nil {
		m.err = cause
		m.datagrams.End(cause)
		close(m.ended)
	}
}

// watch keeps a quiet connection open, and ends one whose peer is gone. A keep-alive asks for an
// answer, since the peer's own may come too seldom for this end's timeout.
func (m *Mux) watch() {
	for wait := m.idleTimeout / framed.KeepAlives; ; {
		select {
		case <-m.ended:
			return
		case <-time.After(wait):
		}
		m.mu.Lock()
		left := m.idleTimeout - time.Since(m.heard)
		m.keepAlive = true
		m.mu.Unlock()
		if left <= 0 {
			m.Fail(fmt.Errorf("nothing was heard for %v", m.idleTimeout))
			return
		}
		m.statusDue.Notify()
		wait = min(left, m.idleTimeout/framed.KeepAlives)
	}
}

// Abort implements framed.Carrier. Closing a TCP socket can destroy what was last written to it,
// so the end that receives the reason closes first, and this one waits a moment for that.
func (m *Mux) Abort(code uint32, reason string) {
	m.mu.Lock()
	closed, _ := errors.AsType[*transport.CloseError](m.err)
	listening := m.err == nil || closed != nil && !closed.Remote
	m.mu.Unlock()
	if listening {
		m.workers.Go(func() {
			_ = m.socket.Send(append(binary.BigEndian.AppendUint32([]byte{kindAbort}, code), reason...)) // best effort
		})
		select {
		case <-m.gone:
		case <-time.After(abortTimeout):
		}
	}
	m.end(errAborted)
	m.socket.Close()
	m.workers.Wait()
}

// Peer implements framed.Carrier.
func (m *Mux) Peer() transport.Peer { return m.peer }

// Stats implements framed.Carrier. Bytes are those of WebSocket messages, without their headers.
func (m *Mux) Stats() transport.Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.stats
	s.RTT = m.gauge.smoothed
	return s
}
