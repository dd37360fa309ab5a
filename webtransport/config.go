//go:build !js

package webtransport

import (
	"crypto/tls"
	"net"
	"time"

	"github.com/facet/facet/internal/carrier/quicport"
	"github.com/facet/facet/transport"
)

// Config configures [Listen] and [Dialer]. The zero value works. A field with no comment is that
// of quictransport.Config, and at a listener covers native players and WebTransport clients
// together. In a browser, Config has only the first three fields.
type Config struct {
	// Fingerprint makes a Dialer trust only the certificates with these SHA-256 hashes, which have
	// commas between them, as from [Listener.BrowserFingerprints].
	Fingerprint      string
	Limits           transport.Limits
	HandshakeTimeout time.Duration

	// TLS is a Dialer's or, at a listener, has the certificate that native players are shown.
	TLS *tls.Config
	// BrowserTLS has a certificate that WebTransport clients trust by its authority. If it is nil,
	// they are shown short-lived ones, which rotate, to trust by [Listener.BrowserFingerprints].
	BrowserTLS *tls.Config
	// Origins lists the pages that may connect to a listener besides those of its own host and
	// port number, as in "https://example.com". A * matches any part of a host or port.
	Origins []string

	PacketConn      net.PacketConn
	IdleTimeout     time.Duration
	MaxConns        int
	MaxHandshakes   int
	MaxConnsPerAddr int
}

func (c Config) quic() quicport.Config {
	return quicport.Config{
		TLS: c.TLS, Fingerprint: c.Fingerprint, PacketConn: c.PacketConn, Limits: c.Limits,
		IdleTimeout: c.IdleTimeout, HandshakeTimeout: c.HandshakeTimeout,
		MaxConns: c.MaxConns, MaxHandshakes: c.MaxHandshakes, MaxConnsPerAddr: c.MaxConnsPerAddr,
	}
}
