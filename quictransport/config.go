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

	"github.com/facet/facet/transport"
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
	// lost; 15 s by default. If the peer's is lower it applies here too, but counts
	// as at least 5 s. Keep-alives hold a quiet connection open. The time starts
	// with the first packet that goes unanswered, so on a quiet connection the
	// loss may show up to half as late again.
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
