// Package webtransport carries a [transport.Conn] over WebTransport, which gives browsers QUIC's
// streams and datagrams.
//
// A Listener serves package quictransport's native players on the same UDP port. [Dialer] works
// from native Go and, through the browser's own WebTransport, from GOOS=js. Package webdial tells
// a page which certificates to trust, and adds the fallback to WebSocket.
package webtransport

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/facet/facet/internal/carrier/framed"
	"github.com/facet/facet/transport"
)

// Dialer returns a dialer whose address is an https URL. The URL's path is ignored. A fingerprint
// that it is given replaces cfg's.
func Dialer(cfg Config) transport.Dialer {
	return func(ctx context.Context, url, fingerprint string) (transport.Conn, error) {
		if err := framed.CheckURL(url, "https"); err != nil {
			return nil, fmt.Errorf("webtransport: dial %q: %w", url, err)
		}
		ctx, cancel := context.WithTimeout(ctx, framed.HandshakeTimeout(cfg.HandshakeTimeout))
		defer cancel()
		cfg := cfg
		cfg.Fingerprint = cmp.Or(fingerprint, cfg.Fingerprint)
		c, err := dial(ctx, url, cfg)
		if err != nil {
			return nil, fmt.Errorf("webtransport: dial %q: %w", url, err)
		}
		return framed.New(&padded{Carrier: c}, cfg.Limits.ForDialer()), nil
	}
}

// errStreamEnded stands for io.EOF, which package framed would take for a breach of the protocol. A page
// cannot help it: Firefox ends the streams of a page that is left, with no close frame.
var errStreamEnded = errors.New("the stream has ended")

// lost returns the error of a connection that ended without a word from the peer.
func lost(cause error) error { return fmt.Errorf("webtransport: connection lost: %w", cause) }
