// Package wstransport carries a [transport.Conn] over a WebSocket, which reaches players whose
// network or browser has no WebTransport.
//
// A Listener is an http.Handler, to mount in any HTTP server. [Dial] works from native Go and,
// through the browser's own WebSocket, from GOOS=js. Datagrams share the TCP connection, and are
// shed instead of sent while the link is behind.
package wstransport

import (
	"cmp"
	"context"
	"fmt"

	"github.com/facet/facet/internal/link"
	"github.com/facet/facet/transport"
)

// Dial connects to a ws, wss, http or https URL. In a browser, it may be relative to the page.
// ctx bounds the dialling, not the connection.
func Dial(ctx context.Context, url string, cfg Config) (transport.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, link.HandshakeTimeout(cfg.HandshakeTimeout))
	defer cancel()
	mux, err := dial(ctx, url, cfg)
	if err != nil {
		return nil, fmt.Errorf("wstransport: dial %q: %w", url, err)
	}
	return link.New(mux, cfg.Limits.ForDialer()), nil
}

// Dialer returns Dial with cfg, for facet.Net's Connect. A fingerprint that it is given replaces cfg's.
func Dialer(cfg Config) transport.Dialer {
	return func(ctx context.Context, url, fingerprint string) (transport.Conn, error) {
		cfg := cfg
		cfg.Fingerprint = cmp.Or(fingerprint, cfg.Fingerprint)
		return Dial(ctx, url, cfg)
	}
}
