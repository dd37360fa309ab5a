//go:build !js

package wstransport_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
	"github.com/facet/facet/wstransport"
)

// A network is an HTTP server reached through in-memory pipes, so it runs on virtual time.
type network struct {
	t        *testing.T
	ln       *wstransport.Listener
	arrivals chan net.Conn
	ports    int

	// perByte is how long the server takes to send a byte. Up to 4096 writes wait for their
	// turn, as in a kernel's buffer.
	perByte atomic.Int64
}

func newNetwork(t *testing.T, cfg wstransport.Config) *network {
	n := &network{t: t, ln: listen(t, cfg), arrivals: make(chan net.Conn)}
	server := &http.Server{Handler: n.ln}
	go server.Serve(n) //nolint:errcheck // always the error of Close
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return n
}

func (n *network) Accept() (net.Conn, error) {
	if c, open := <-n.arrivals; open {
		return c, nil
	}
	return nil, net.ErrClosed
}

func (n *network) Close() error   { close(n.arrivals); return nil }
func (n *network) Addr() net.Addr { return n.ln.Addr() }

func (n *network) connect(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	n.ports++
	c := &bufferedConn{
		Conn: server, remote: &net.TCPAddr{IP: net.IPv4(192, 0, 2, 2), Port: n.ports},
		writes: make(chan []byte, 4096), closed: make(chan struct{}),
	}
	go c.drain(&n.perByte)
	n.t.Cleanup(func() { client.Close(); c.Close() })
	n.arrivals <- c
	return client, nil
}

func (n *network) dial(ctx context.Context, cfg wstransport.Config) (transport.Conn, error) {
	cfg.DialContext = n.connect
	c, err := wstransport.Dialer(cfg)(ctx, "ws://localhost/play", "")
	if err == nil {
		closeAtEnd(n.t, c)
	}
	return c, err
}

func (n *network) pair() (server, client transport.Conn) {
	client, err := n.dial(n.t.Context(), wstransport.Config{})
	require.NoError(n.t, err)
	return accept(n.t, n.ln), client
}

type bufferedConn struct {
	net.Conn
	remote   net.Addr
	writes   chan []byte
	closed   chan struct{}
	isClosed atomic.Bool
}

func (c *bufferedConn) RemoteAddr() net.Addr { return c.remote }

func (c *bufferedConn) Write(p []byte) (int, error) {
	select {
	case c.writes <- append([]byte(nil), p...):
		return len(p), nil
	case <-c.closed:
		return 0, net.ErrClosed
	}
}

func (c *bufferedConn) Close() error {
	if !c.isClosed.Swap(true) {
		close(c.closed)
	}
	return c.Conn.Close()
}

func (c *bufferedConn) drain(perByte *atomic.Int64) {
	for {
		select {
		case p := <-c.writes:
			select {
			case <-time.After(time.Duration(perByte.Load() * int64(len(p)))):
				_, _ = c.Conn.Write(p) // a failure reaches the reader too
			case <-c.closed:
			}
		case <-c.closed:
			return
		}
	}
}

func listen(t *testing.T, cfg wstransport.Config) *wstransport.Listener {
	ln, err := wstransport.NewListener(cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, ln.Close()) })
	return ln
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server, h http.Handler) *httptest.Server {
	server := start(h)
	t.Cleanup(server.Close)
	return server
}

func accept(t *testing.T, ln transport.Listener) transport.Conn {
	c, err := ln.Accept(t.Context())
	require.NoError(t, err)
	return c
}

func closeAtEnd(t *testing.T, c transport.Conn) {
	t.Cleanup(func() {
		c.Close(0, "")
		require.NoError(t, transport.Linger(context.Background(), c))
	})
}
