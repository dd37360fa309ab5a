//go:build !js

package webtransport

import (
	"crypto/tls"

	"github.com/facet/facet/quictransport"
)

// Config configures [Dial]: the fields are those of a QUIC dialler. Fingerprint may hold several
// with commas between, as from [Listener.BrowserFingerprints]. In a browser, Config has only
// Fingerprint, Limits and HandshakeTimeout.
type Config = quictransport.Config

// ListenConfig configures [Listen]. The zero value works.
type ListenConfig struct {
	// QUIC has the port's limits and timeouts, which all players share, and the certificate that
	// native players are shown.
	QUIC quictransport.Config

	// BrowserTLS has a certificate that browsers trust by its authority. If it is nil, they are
	// shown short-lived certificates, which rotate, to trust by [Listener.BrowserFingerprints].
	BrowserTLS *tls.Config

	// Origins lists the pages that may connect, as in "https://example.com", besides those with
	// the same host and port number. A * matches any part of a host or port.
	Origins []string
}
