// Package quictransport carries a [transport.Conn] over QUIC: reliable messages
// on one stream in each direction, and datagrams as QUIC datagrams.
//
// With no set-up, [Listen] makes a certificate, and [Dial] trusts it by the
// listener's [Listener.Fingerprint]. With [Config.TLS], the usual rules apply.
package quictransport

import (
	"crypto/tls"
	"net"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/facet/facet/internal/quicport"
	"github.com/facet/facet/transport"
)

// protocol is the ALPN name. Its number is the version of the stream's framing.
const protocol = "facet/1"

const (
	defaultIdleTimeout      = 15 * time.Second
	defaultHandshakeTimeout = 10 * time.Second
	defaultMaxConns         = 10_000
	defaultMaxHandshakes    = 1024
	defaultMaxConnsPerAddr  = 256

	// keepAlives is how many are sent in an idle timeout, so that some may be lost.
	keepAlives = 3

	// How many bytes a peer may send ahead of our reading. A listener has many
	// peers, and trusts none.
	listenerWindow = 1 << 20
	dialerWindow   = 6 << 20
	initialWindow  = 512 << 10
)

// Config configures [Listen] and [Dial]. The zero value works, and a number that
// is not positive takes its default.
type Config struct {
	// TLS is copied, and its NextProtos is replaced. If it is nil or has no source
	// of certificates, Listen makes a self-signed one.
	TLS *tls.Config

	// Fingerprint makes Dial trust the certificate with this SHA-256 hash and no
	// other, whatever its names, dates and issuer. Case, colons and spaces do not
	// matter. If it is empty, TLS or else the system's roots decide.
	Fingerprint string

	// PacketConn is used instead of a new UDP socket, and Listen then ignores its
	// address. It serves one listener or connection at a time. The caller closes
	// it, after [Listener.Close] or [transport.Linger].
	PacketConn net.PacketConn

	// Limits bounds this end's reliable messages.
	Limits transport.Limits

	// IdleTimeout is how long a peer may be unreachable before the connection is
	// lost; 15 s by default. Keep-alives hold a quiet connection open.
	IdleTimeout time.Duration
	// HandshakeTimeout bounds a handshake; 10 s by default. Silence for half as
	// long also ends it.
	HandshakeTimeout time.Duration

	// MaxConns bounds a listener's connections, handshakes included; 10,000 by
	// default.
	MaxConns int
	// MaxHandshakes bounds a listener's handshakes under way; 1024 by default.
	MaxHandshakes int
	// MaxConnsPerAddr bounds a listener's connections from one IPv4 address or
	// IPv6 /64. By default it is 256, and loopback addresses are exempt.
	MaxConnsPerAddr int
}

func (c Config) quic(window uint64) *quic.Config {
	idle := positiveOr(c.IdleTimeout, defaultIdleTimeout)
	return &quic.Config{
		HandshakeIdleTimeout:           positiveOr(c.HandshakeTimeout, defaultHandshakeTimeout) / 2,
		MaxIdleTimeout:                 idle,
		KeepAlivePeriod:                idle / keepAlives,
		InitialStreamReceiveWindow:     initialWindow,
		InitialConnectionReceiveWindow: initialWindow,
		MaxStreamReceiveWindow:         window,
		MaxConnectionReceiveWindow:     window,
		MaxIncomingStreams:             -1, // none
		MaxIncomingUniStreams:          1,
		EnableDatagrams:                true,
	}
}

func (c Config) admission() quicport.Limits {
	return quicport.Limits{
		Conns:          positiveOr(c.MaxConns, defaultMaxConns),
		Handshakes:     positiveOr(c.MaxHandshakes, defaultMaxHandshakes),
		ConnsPerAddr:   positiveOr(c.MaxConnsPerAddr, defaultMaxConnsPerAddr),
		ExemptLoopback: c.MaxConnsPerAddr <= 0,
	}
}

func positiveOr[T int | time.Duration](v, fallback T) T {
	if v > 0 {
		return v
	}
	return fallback
}
