package quicport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/internal/carrier/framed"
	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/transport"
)

// maxUnpaced is how many bytes TryWrite takes between two calls to Write.
//
// quic-go's TryWriteAll buffers as much as the peer's window allows, and the peer
// chooses that. Write returns only when all but a packet's worth has left, so
// declining now and then bounds what quic-go holds unsent.
const maxUnpaced = 32 << 10

// Protocol is the ALPN name of native players. Its number is the version of the stream's framing.
const Protocol = "facet/1"

// A carrier is a QUIC connection as a framed.Carrier. Each end writes on a
// unidirectional stream of its own, so neither waits for the other to speak.
type carrier struct {
	conn    *quic.Conn
	socket  *Socket // closed with the connection; nil at a listener
	out     *quic.SendStream
	in      *quic.ReceiveStream // nil until the peer first writes
	unpaced int
}

// NewCarrier carries Protocol over conn, or aborts conn.
func NewCarrier(conn *quic.Conn, socket *Socket) (framed.Carrier, error) {
	out, err := conn.OpenUniStream()
	if err != nil && conn.Context().Err() != nil {
		return nil, translate(err)
	}
	if err != nil || !conn.ConnectionState().SupportsDatagrams.Remote {
		violation := framed.Violation("each end must allow datagrams and a unidirectional stream")
		Abort(conn, violation.Code, violation.Reason)
		return nil, violation
	}
	return &carrier{conn: conn, socket: socket, out: out}, nil
}

func (c *carrier) Read(p []byte) (int, error) {
	if c.in == nil {
		in, err := c.conn.AcceptUniStream(context.Background())
		if err != nil {
			return 0, translate(err)
		}
		c.in = in
	}
	n, err := c.in.Read(p)
	return n, translate(err)
}

func (c *carrier) Write(p []byte) (int, error) {
	c.unpaced = 0
	n, err := c.out.Write(p)
	return n, translate(err)
}

// TryWrite leaves any error for Write to report.
func (c *carrier) TryWrite(p []byte) bool {
	c.unpaced += len(p)
	return c.unpaced <= maxUnpaced && c.out.TryWriteAll(p) == nil
}

func (c *carrier) SendDatagram(p []byte) error {
	err := c.conn.SendDatagram(p)
	if _, ok := errors.AsType[*quic.DatagramTooLargeError](err); ok {
		return nil // every path has room for it, so the peer set a lower limit; the datagram counts as lost
	}
	return translate(err)
}

func (c *carrier) ReceiveDatagram() ([]byte, error) {
	p, err := c.conn.ReceiveDatagram(context.Background())
	return p, translate(err)
}

func (c *carrier) Abort(code uint32, reason string) {
	Abort(c.conn, code, reason)
	if c.socket != nil {
		_ = c.socket.Close() // the connection is over either way
	}
}

func (c *carrier) Peer() transport.Peer { return Peer(c.conn) }

func (c *carrier) Stats() transport.Stats { return Stats(c.conn) }

// Peer describes the other end of conn.
func Peer(conn *quic.Conn) transport.Peer {
	state := conn.ConnectionState().TLS
	return devcert.Peer(conn.RemoteAddr().String(), &state)
}

// Stats returns what QUIC measures of conn.
func Stats(conn *quic.Conn) transport.Stats {
	s := conn.ConnectionStats()
	return transport.Stats{
		RTT:           s.SmoothedRTT,
		Loss:          min(1, float64(s.PacketsLost)/float64(max(1, s.PacketsSent))),
		BytesSent:     s.BytesSent,
		BytesReceived: s.BytesReceived,
		PacketsSent:   s.PacketsSent,
		PacketsLost:   s.PacketsLost,
	}
}

// translate turns an error of quic-go's into what framed.Carrier promises.
func translate(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	if e, ok := errors.AsType[*quic.ApplicationError](err); ok {
		if e.ErrorCode > math.MaxUint32 {
			return framed.Violation(fmt.Sprintf("close code %d is over 32 bits", e.ErrorCode))
		}
		closed := transport.NewCloseError(uint32(e.ErrorCode), e.ErrorMessage)
		closed.Remote = e.Remote
		return closed
	}
	if _, ok := errors.AsType[*quic.StreamError](err); ok {
		return framed.Violation("a stream was reset")
	}
	return fmt.Errorf("quictransport: connection lost: %w", err)
}
