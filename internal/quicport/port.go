// Package quicport serves QUIC on one UDP port for any number of application
// protocols, chosen by ALPN, under one set of admission limits.
package quicport

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"slices"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/transport"
)

// Config describes a Port.
type Config struct {
	TLS    *tls.Config
	QUIC   *quic.Config
	Limits Limits
	// Protocols has a handler for each ALPN name. A handler takes ownership of an
	// established connection. It must not wait for the peer, since quic-go refuses
	// connections while 32 are waiting to be handled.
	Protocols map[string]func(*quic.Conn)
}

// A Port hands the connections that arrive on a Socket to their protocols.
type Port struct {
	listener *quic.Listener
	served   chan struct{}
}

// Serve starts accepting on s.
func Serve(s *Socket, cfg Config) (*Port, error) {
	// With a key, a peer whose connection we have dropped hears so at its next
	// packet instead of timing out.
	s.StatelessResetKey = new(quic.StatelessResetKey)
	_, _ = rand.Read(s.StatelessResetKey[:]) // documented never to fail
	g := newGate(cfg.Limits)
	s.VerifySourceAddress, s.ConnContext = g.wantsProof, g.admit

	listener, err := s.Listen(withProtocols(cfg.TLS, slices.Sorted(maps.Keys(cfg.Protocols))), cfg.QUIC)
	if err != nil {
		return nil, err
	}
	p := &Port{listener: listener, served: make(chan struct{})}
	go p.serve(g, cfg.Protocols)
	return p, nil
}

func (p *Port) serve(g *gate, protocols map[string]func(*quic.Conn)) {
	defer close(p.served)
	for {
		conn, err := p.listener.Accept(context.Background())
		if err != nil {
			return
		}
		if err := g.establish(conn.Context()); err != nil {
			Abort(conn, transport.CodeBusy, err.Error())
			continue
		}
		// Over QUIC, a handshake fails unless it settles on a name that we offered.
		protocols[conn.ConnectionState().TLS.NegotiatedProtocol](conn)
	}
}

// Stopped is closed once no handler will be called again: after Stop, or because
// the socket failed.
func (p *Port) Stopped() <-chan struct{} { return p.served }

// Stop refuses new connections, and leaves established ones alone.
func (p *Port) Stop() error {
	err := p.listener.Close()
	<-p.served
	return err
}

// withProtocols copies base, and whatever its GetConfigForClient returns, to
// offer the given ALPN names.
func withProtocols(base *tls.Config, names []string) *tls.Config {
	conf := base.Clone()
	conf.NextProtos = names
	if get := conf.GetConfigForClient; get != nil {
		conf.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			chosen, err := get(hello)
			if chosen == nil || err != nil {
				return nil, err
			}
			return withProtocols(chosen, names), nil
		}
	}
	return conf
}

// A Socket is QUIC on a UDP socket, which it may or may not own.
type Socket struct {
	quic.Transport
	owned bool
}

// Open borrows conn or, if that is nil, binds addr.
func Open(addr string, conn net.PacketConn) (*Socket, error) {
	if conn != nil {
		return &Socket{Transport: quic.Transport{Conn: conn}}, nil
	}
	conn, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp", addr)
	if err != nil {
		return nil, err
	}
	return &Socket{Transport: quic.Transport{Conn: conn}, owned: true}, nil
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
