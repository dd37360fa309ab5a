//go:build !js

package wstransport

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"github.com/facet/facet/transport"
)

// Config configures [NewListener] and [Dialer]. The zero value works, and a number that is not
// positive takes its default. In a browser it has only the first three fields.
type Config struct {
	// Limits bounds this end's reliable messages.
	Limits transport.Limits
	// IdleTimeout is how long a peer may be unreachable before the connection is lost; 15 s by
	// default. Each end applies only its own. Keep-alives hold a quiet connection open.
	IdleTimeout time.Duration
	// HandshakeTimeout bounds a dial; 10 s by default. A listener's handshakes are bounded by its
	// http.Server's ReadHeaderTimeout.
	HandshakeTimeout time.Duration

	// Fingerprint makes a Dialer trust the certificate with this SHA-256 hash and no other. It needs
	// a wss or https URL.
	Fingerprint string
	// TLS is a Dialer's, for wss and https URLs.
	TLS *tls.Config
	// Header is added to a Dialer's request.
	Header http.Header
	// DialContext makes a Dialer's TCP connection, if it is not nil.
	DialContext func(ctx context.Context, network, addr string) (net.Conn, error)

	// Origins lists the pages that may connect to a listener besides those of its own host and
	// port, as in "https://example.com". A * matches any part of a host or port.
	Origins []string
	// MaxConns bounds a listener's connections; 10,000 by default.
	MaxConns int
	// MaxConnsPerAddr bounds a listener's connections from one IPv4 address or IPv6 /64, as the
	// request's RemoteAddr gives it. By default it is 256, and loopback addresses are exempt.
	MaxConnsPerAddr int
}
