package quicport

import (
	"context"
	"errors"
	"net"

	"github.com/quic-go/quic-go"
)

// A Socket is QUIC on a UDP socket, which it may or may not own.
type Socket struct {
	quic.Transport
	owned bool
}

// open borrows conn or, if that is nil, binds addr.
func open(addr string, conn net.PacketConn) (*Socket, error) {
	if conn != nil {
		return &Socket{Transport: quic.Transport{Conn: conn}}, nil
	}
	conn, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp", addr)
	if err != nil {
		return nil, err
	}
	return &Socket{Transport: quic.Transport{Conn: conn}, owned: true}, nil
}

// openPort is open for a listener, whose own socket is read in batches.
func openPort(addr string, conn net.PacketConn) (*Socket, error) {
	s, err := open(addr, conn)
	if err != nil || !s.owned {
		return s, err
	}
	if s.Conn, err = readInBatches(s.Conn.(*net.UDPConn)); err != nil {
		return nil, err
	}
	return s, nil
}

// Close drops any connections without a word, and closes the UDP socket unless
// it was borrowed.
func (s *Socket) Close() error {
	err := s.Transport.Close()
	if s.owned {
		err = errors.Join(err, s.Conn.Close())
	}
	return err
}
