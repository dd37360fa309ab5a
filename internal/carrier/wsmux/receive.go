package wsmux

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/facet/facet/internal/carrier/framed"
	"github.com/facet/facet/transport"
)

// maxIdleBuffer is the most memory, in bytes, that the stream keeps once it is all read.
const maxIdleBuffer = 4 * maxData

// Deliver takes one message from the socket. It neither blocks nor retains msg, and all that it
// stores is bounded, so a browser's event handler can call it.
func (m *Mux) Deliver(msg []byte) {
	if err := m.deliver(msg); err != nil {
		m.end(err)
	}
}

func (m *Mux) deliver(msg []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return m.err
	}
	if len(msg) == 0 {
		return framed.Violation("a WebSocket message is empty")
	}
	m.heard = time.Now()
	m.stats.BytesReceived += uint64(len(msg))
	if msg[0]&probeFlag != 0 {
		m.probesSeen++
		m.statusDue.Notify()
	}
	switch kind, body := msg[0]&^probeFlag, msg[1:]; {
	case kind == kindStream:
		if m.unread.Len()+len(body) > window {
			return framed.Violation(fmt.Sprintf("more than %d stream bytes were sent ahead", window))
		}
		m.unread.Write(body)
		m.readable.Notify()
		if m.heard.Sub(m.spoke) > maxQuiet {
			m.statusDue.Notify()
		}
	case kind == kindDatagram && len(body) <= transport.MaxDatagram:
		m.datagrams.Put(bytes.Clone(body), true)
	case kind == kindStatus && len(body) == 8+8:
		read := binary.BigEndian.Uint64(body)
		if read < m.credited || read > m.written {
			return framed.Violation(fmt.Sprintf("a status counts %d stream bytes, of %d sent", read, m.written))
		}
		m.credited = read
		m.writable.Notify()
		m.gauge.answer(m.heard, binary.BigEndian.Uint64(body[8:]))
	case kind == kindAbort && len(body) >= 4:
		closed := transport.NewCloseError(binary.BigEndian.Uint32(body), string(body[4:]))
		closed.Remote = true
		m.gone.Notify()
		return closed
	default:
		return framed.Violation(fmt.Sprintf("a WebSocket message of kind %d and %d bytes is malformed", kind, len(msg)))
	}
	return nil
}

// Read implements framed.Carrier. What had arrived comes before the connection's error.
func (m *Mux) Read(p []byte) (int, error) {
	for {
		if n, err := m.tryRead(p); n > 0 || err != nil {
			return n, err
		}
		select {
		case <-m.readable:
		case <-m.ended:
		}
	}
}

func (m *Mux) tryRead(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unread.Len() == 0 {
		return 0, m.err
	}
	n := copy(p, m.unread.Next(len(p)))
	if m.unread.Len() == 0 && m.unread.Cap() > maxIdleBuffer {
		m.unread = bytes.Buffer{}
	}
	m.read += uint64(n)
	if m.read-m.reported >= creditStep {
		m.statusDue.Notify()
	}
	return n, nil
}

// ReceiveDatagram implements framed.Carrier.
func (m *Mux) ReceiveDatagram() ([]byte, error) {
	data, _, err := m.datagrams.Take(context.Background())
	return data, err
}
