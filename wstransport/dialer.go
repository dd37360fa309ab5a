// Package wstransport carries a [transport.Conn] over a WebSocket, which reaches players whose
// network or browser has no WebTransport.
//
// A Listener is an http.Handler, to mount in any HTTP server. [Dialer] works from native Go and,
// through the browser's own WebSocket, from GOOS=js. Datagrams share the TCP connection, and are
// shed instead of sent while the connection is behind.
package wstransport

import (
	"context"
	"fmt"

	"github.com/facet/facet/internal/carrier/framed"
	"github.com/facet/facet/transport"
)

// Dialer returns a dialer whose address is a ws, wss, http or https URL. In a browser, that may be
// relative to the page. A fingerprint that it is given replaces cfg's; a browser takes none.
func Dialer(cfg Config) transport.Dialer {
	return func(ctx context.Context, url, fingerprint string) (transport.Conn, error) {
		if err := framed.CheckURL(url, "https", "http", "wss", "ws"); err != nil {
			return nil, fmt.Errorf("wstransport: dial %q: %w", url, err)
		}
		ctx, cancel := context.WithTimeout(ctx, framed.HandshakeTimeout(cfg.HandshakeTimeout))
		defer cancel()
		mux, err := dial(ctx, url, fingerprint, cfg)
		if err != nil {
			return nil, fmt.Errorf("wstransport: dial %q: %w", url, err)
		}
		return framed.New(mux, cfg.Limits.ForDialer()), nil
	}
}
