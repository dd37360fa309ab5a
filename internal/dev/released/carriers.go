//go:build !js

package main

import (
	"context"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"sync/atomic"

	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/wstransport"
)

// address is where a server listens.
type address struct{ Carrier, Addr, Fingerprint string }

// listen listens on a free port of the loopback interface.
func listen(carrier string) (transport.Listener, address) {
	switch carrier {
	case "quic":
		ln := must(quictransport.Listen("127.0.0.1:0", quictransport.Config{IdleTimeout: patience, HandshakeTimeout: patience}))
		return ln, address{carrier, ln.Addr().String(), ln.Fingerprint()}
	case "websocket":
		ln := must(wstransport.NewListener(wstransport.Config{IdleTimeout: patience}))
		return ln, address{Carrier: carrier, Addr: httptest.NewServer(ln).URL}
	}
	log.Fatalf("unknown carrier %q", carrier)
	return nil, address{}
}

// cable dials over sockets of its own, so that it can cut a link beneath the carrier.
type cable struct {
	carrier string
	socket  atomic.Pointer[io.Closer]
}

func (c *cable) dial(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
	if c.carrier == "websocket" {
		cfg := wstransport.Config{IdleTimeout: patience, HandshakeTimeout: patience, DialContext: c.dialTCP}
		return wstransport.Dialer(cfg)(ctx, addr, fingerprint)
	}
	socket := must(net.ListenPacket("udp", "127.0.0.1:0"))
	c.keep(socket)
	cfg := quictransport.Config{IdleTimeout: patience, HandshakeTimeout: patience, PacketConn: socket}
	return quictransport.Dialer(cfg)(ctx, addr, fingerprint)
}

func (c *cable) dialTCP(ctx context.Context, network, addr string) (net.Conn, error) {
	socket := must(new(net.Dialer).DialContext(ctx, network, addr))
	c.keep(socket)
	return socket, nil
}

func (c *cable) keep(socket io.Closer) { c.socket.Store(&socket) }

// cut closes the latest socket.
func (c *cable) cut() { check((*c.socket.Load()).Close()) }
