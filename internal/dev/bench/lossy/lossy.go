// Package lossy makes a bad network beneath QUIC, so that its handshakes, retransmissions and
// congestion control meet the loss too.
package lossy

import (
	"bytes"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"
)

// inFlight is how many packets may be on their way from one socket. Any more are lost.
const inFlight = 4096

// A Socket is a UDP socket on loopback that loses and delays what it sends.
type Socket struct {
	net.PacketConn // and not the *net.UDPConn, whose other ways to send quic-go would find

	udp    *net.UDPConn
	loss   float64
	delay  time.Duration
	muted  atomic.Bool
	line   chan packet
	closed chan struct{}
}

type packet struct {
	data []byte
	to   net.Addr
	due  time.Time
}

// Listen returns a socket that loses a share of its packets, and delays the rest.
func Listen(loss float64, delay time.Duration) (*Socket, error) {
	udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	s := &Socket{PacketConn: udp, udp: udp, loss: loss, delay: delay, line: make(chan packet, inFlight), closed: make(chan struct{})}
	go s.deliver()
	return s, nil
}

// Mute loses every packet from now on.
func (s *Socket) Mute() { s.muted.Store(true) }

// WriteTo implements net.PacketConn.
func (s *Socket) WriteTo(data []byte, to net.Addr) (int, error) {
	if !s.muted.Load() && rand.Float64() >= s.loss {
		select {
		case s.line <- packet{bytes.Clone(data), to, time.Now().Add(s.delay)}:
		default:
		}
	}
	return len(data), nil
}

func (s *Socket) deliver() {
	for {
		select {
		case p := <-s.line:
			time.Sleep(time.Until(p.due))
			_, _ = s.udp.WriteTo(p.data, p.to) // one more loss
		case <-s.closed:
			return
		}
	}
}

// Close loses what is still on its way. It may be called again.
func (s *Socket) Close() error {
	err := s.udp.Close()
	if err == nil {
		close(s.closed)
	}
	return err
}

// SetReadBuffer lets quic-go size the socket's buffer.
func (s *Socket) SetReadBuffer(size int) error { return s.udp.SetReadBuffer(size) }

// SetWriteBuffer is SetReadBuffer for sending.
func (s *Socket) SetWriteBuffer(size int) error { return s.udp.SetWriteBuffer(size) }
