package quictransport

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/internal/link"
	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/internal/quicport"
	"github.com/facet/facet/transport"
)

// A Listener is a [transport.Listener] on one UDP port.
type Listener struct {
	socket      *quicport.Socket
	port        *quicport.Port
	acceptor    *queue.Acceptor[*link.Conn]
	limits      transport.Limits
	fingerprint string

	closed   chan struct{}
	closeErr error // of the socket; set before closed is closed
}

var _ transport.Listener = (*Listener)(nil)

// Listen accepts QUIC connections on a UDP address such as ":40000". With port 0
// the system picks one, which [Listener.Addr] reports.
func Listen(addr string, cfg Config) (*Listener, error) {
	l, err := listen(addr, cfg)
	if err != nil {
		return nil, fmt.Errorf("quictransport: listen on %q: %w", addr, err)
	}
	return l, nil
}

func listen(addr string, cfg Config) (*Listener, error) {
	tlsConf, err := cfg.serverTLS()
	if err != nil {
		return nil, err
	}
	socket, err := quicport.Open(addr, cfg.PacketConn)
	if err != nil {
		return nil, err
	}
	l := &Listener{
		socket:      socket,
		acceptor:    queue.NewAcceptor[*link.Conn](),
		limits:      cfg.Limits.ForListener(),
		fingerprint: fingerprint(tlsConf),
		closed:      make(chan struct{}),
	}
	l.port, err = quicport.Serve(socket, quicport.Config{
		TLS:       tlsConf,
		QUIC:      cfg.quic(listenerWindow),
		Limits:    cfg.admission(),
		Protocols: map[string]func(*quic.Conn){protocol: l.handle},
	})
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	go l.shutDownWhenStopped()
	return l, nil
}

// handle starts the connection before it is accepted, so that a client that
// sends and closes straight away loses nothing.
func (l *Listener) handle(qc *quic.Conn) {
	c, err := newCarrier(qc, nil)
	if err != nil {
		return // the peer has been told, and nobody here knows of it
	}
	conn := link.New(c, l.limits)
	if err := l.acceptor.Offer(conn); err != nil {
		quicport.Abort(qc, transport.CodeBusy, err.Error())
		return
	}
	context.AfterFunc(qc.Context(), func() { l.acceptor.Forget(conn) })
}

// shutDownWhenStopped serves both Close and a socket that fails, so that Accept
// never waits on a dead port.
func (l *Listener) shutDownWhenStopped() {
	<-l.port.Stopped()
	conns := l.acceptor.Close()
	for _, c := range conns {
		_ = c.Close(transport.CodeShutdown, "listener closed") // cannot fail
	}
	for _, c := range conns {
		_ = c.Linger(context.Background()) // bounded by transport.FlushTimeout
	}
	l.closeErr = l.socket.Close()
	close(l.closed)
}

// Accept implements [transport.Listener].
func (l *Listener) Accept(ctx context.Context) (transport.Conn, error) {
	conn, err := l.acceptor.Accept(ctx)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

// Addr implements [transport.Listener].
func (l *Listener) Addr() net.Addr { return l.socket.Conn.LocalAddr() }

// Fingerprint returns what a client puts in [Config.Fingerprint] to trust this
// listener: the SHA-256 hash of its first certificate, in hexadecimal. It is
// empty if [Config.TLS] supplies certificates only through callbacks.
func (l *Listener) Fingerprint() string { return l.fingerprint }

// Close implements [transport.Listener].
func (l *Listener) Close() error {
	err := l.port.Stop()
	<-l.closed
	return errors.Join(err, l.closeErr)
}
