package wsmux

import (
	"encoding/binary"
	"sync"
	"time"
)

var buffers = sync.Pool{New: func() any { return new([MaxMessage]byte) }}

// send sends one WebSocket message, as a probe if one is due. If the socket has failed, it returns the
// connection's error.
func (m *Mux) send(kind byte, body []byte) error {
	m.mu.Lock()
	m.spoke = time.Now()
	if (kind != kindStatus || m.keepAlive) && m.gauge.probe(m.spoke) { // if every status were a probe, the two ends would answer each other for ever
		kind |= probeFlag
	}
	m.keepAlive = false
	m.stats.BytesSent += uint64(1 + len(body))
	m.mu.Unlock()

	buffer := buffers.Get().(*[MaxMessage]byte)
	defer buffers.Put(buffer)
	if m.socket.Send(append(append(buffer[:0], kind), body...)) == nil {
		return nil
	}
	// The receiving half fails too, but may first deliver the peer's reason.
	<-m.ended
	return m.err
}

// Write implements framed.Carrier.
func (m *Mux) Write(p []byte) (sent int, err error) {
	for sent < len(p) {
		m.mu.Lock()
		n := min(len(p)-sent, maxPiece, window-int(m.written-m.credited))
		m.written += uint64(n)
		m.mu.Unlock()
		if n == 0 {
			select {
			case <-m.writable:
				continue
			case <-m.ended:
				return sent, m.err
			}
		}
		if err := m.send(kindStream, p[sent:sent+n]); err != nil {
			return sent, err
		}
		sent += n
	}
	return sent, nil
}

// TryWrite implements framed.Carrier. It declines, since any send on a socket may block.
func (m *Mux) TryWrite([]byte) bool { return false }

// SendDatagram implements framed.Carrier. It sheds p if the connection is behind.
func (m *Mux) SendDatagram(p []byte) error {
	m.mu.Lock()
	admitted := m.gauge.admit(time.Now(), 1+len(p))
	if !admitted {
		m.stats.DatagramsShed++
	}
	m.mu.Unlock()
	if !admitted {
		return nil
	}
	return m.send(kindDatagram, p)
}

// sendStatuses sends a status whenever one is due. It has a goroutine of its own, so that receiving never
// waits for sending.
func (m *Mux) sendStatuses() {
	var body []byte
	for {
		select {
		case <-m.ended:
			return
		case <-m.statusDue:
		}
		m.mu.Lock()
		m.reported = m.read
		body = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(body[:0], m.read), m.probesSeen)
		m.mu.Unlock()
		if m.send(kindStatus, body) != nil {
			return
		}
	}
}
