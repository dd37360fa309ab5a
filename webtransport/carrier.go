//go:build !js

package webtransport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/quic-go/quic-go"
	wt "github.com/quic-go/webtransport-go"

	"github.com/facet/facet/internal/carrier/quicport"
	"github.com/facet/facet/transport"
)

// causeTimeout is how long a failed call waits to learn whether its connection has ended.
// quic-go fails the streams first.
const causeTimeout = 100 * time.Millisecond

// A carrier is a WebTransport session, alone on its QUIC connection, as a framed.Carrier. Each end
// writes on a unidirectional stream of its own.
type carrier struct {
	conn    *quic.Conn
	socket  *quicport.Socket // closed with the connection; nil at a listener
	session *wt.Session
	header  http.Header
	out     *wt.SendStream    // nil until this end first writes
	in      *wt.ReceiveStream // nil until the peer does
}

func (c *carrier) Read(p []byte) (n int, err error) {
	if c.in == nil {
		if c.in, err = c.session.AcceptUniStream(context.Background()); err != nil {
			return 0, translate(c.conn, err)
		}
	}
	n, err = c.in.Read(p)
	return n, translate(c.conn, err)
}

func (c *carrier) Write(p []byte) (n int, err error) {
	if c.out == nil {
		if c.out, err = c.session.OpenUniStreamSync(context.Background()); err != nil {
			return 0, translate(c.conn, err)
		}
	}
	n, err = c.out.Write(p)
	return n, translate(c.conn, err)
}

// TryWrite declines, since webtransport-go has only a Write that may block.
func (c *carrier) TryWrite([]byte) bool { return false }

func (c *carrier) SendDatagram(p []byte) error {
	// A datagram that is too large for the peer counts as lost. If the session has ended, Read reports it.
	_ = c.session.SendDatagram(p)
	return nil
}

func (c *carrier) ReceiveDatagram() ([]byte, error) {
	p, err := c.session.ReceiveDatagram(c.session.Context())
	if err != nil {
		// That error is of the request's stream. The session's own says why it ended.
		<-c.session.Context().Done()
		_, err = c.session.OpenUniStream()
	}
	return p, translate(c.conn, err)
}

// Abort closes the QUIC connection, since Chromium does not get the reason for which
// webtransport-go closes a session either.
func (c *carrier) Abort(code uint32, reason string) {
	quicport.Abort(c.conn, code, reason)
	if c.socket != nil {
		_ = c.socket.Close() // the connection is over either way
	}
}

func (c *carrier) Peer() transport.Peer {
	peer := quicport.Peer(c.conn)
	peer.Header = c.header
	return peer
}

func (c *carrier) Stats() transport.Stats { return quicport.Stats(c.conn) }

// translate turns the error of a session on conn into what framed.Carrier promises.
func translate(conn *quic.Conn, err error) error {
	if err == nil {
		return nil
	}
	if err == io.EOF { //nolint:errorlint // only the bare one is the stream's end
		err = errStreamEnded
	}
	if e, ok := errors.AsType[*wt.SessionError](err); ok && e.Remote {
		closed := transport.NewCloseError(uint32(e.ErrorCode), e.Message)
		closed.Remote = true
		return closed
	}
	select {
	case <-conn.Context().Done():
		err = context.Cause(conn.Context())
	case <-time.After(causeTimeout):
	}
	if e, ok := errors.AsType[*quic.ApplicationError](err); ok {
		if closed := quicport.WebAbort(e); closed != nil {
			return closed
		}
	}
	return lost(err)
}
