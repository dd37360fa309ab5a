// Package webdial connects a page to its game by the best way that works: WebTransport, or else
// a WebSocket.
//
// The server mounts Handler at one URL, and that URL is all that the page needs. On every dial,
// [Dialer] asks it for the UDP port and the certificates to trust, so neither a rotation nor a
// restart strands an open page. It also works from native Go, for bots and tests.
package webdial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/facet/facet/internal/carrier/framed"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

const (
	// defaultPatience leaves most of the 10 s in which a Net must connect to the WebSocket.
	defaultPatience = 2 * time.Second
	// maxOffer is in bytes.
	maxOffer = 1024
)

// Config configures [Dialer]. The zero value works.
type Config struct {
	WebTransport webtransport.Config
	WebSocket    wstransport.Config

	// Patience is how long WebTransport has to connect, since a network that blocks UDP gives no
	// sign of it; 2 s unless it is positive.
	Patience time.Duration
	// OnFallback, if not nil, is told why WebTransport failed before the WebSocket is tried. It
	// runs in the goroutine that dials, which is not a Net's.
	OnFallback func(why error)
}

// Dialer returns a dialer, for facet.Net's Connect, whose address is the http or https URL of a
// Handler. In a browser, the URL may be relative to the page, such as "/play". It takes no
// fingerprint: trust in the certificates comes from that URL, unless cfg has fingerprints of its own.
func Dialer(cfg Config) transport.Dialer {
	return func(ctx context.Context, url, fingerprint string) (transport.Conn, error) {
		if fingerprint != "" {
			return nil, errors.New("webdial: the server supplies the fingerprints, so the dialer takes none")
		}
		if err := framed.CheckURL(url, "https", "http"); err != nil {
			return nil, fmt.Errorf("webdial: dial %q: %w", url, err)
		}
		conn, why := dialWebTransport(ctx, url, cfg)
		if why == nil || ctx.Err() != nil {
			return conn, why
		}
		if cfg.OnFallback != nil {
			cfg.OnFallback(why)
		}
		conn, err := wstransport.Dialer(cfg.WebSocket)(ctx, url, "")
		if err != nil {
			return nil, errors.Join(why, err)
		}
		return conn, nil
	}
}

func dialWebTransport(ctx context.Context, url string, cfg Config) (transport.Conn, error) {
	patience := cmp.Or(max(cfg.Patience, 0), defaultPatience)
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer in %v: %w", patience, context.DeadlineExceeded))
	defer cancel()
	host, offer, err := fetch(ctx, url, cfg)
	if err != nil {
		return nil, fmt.Errorf("webdial: asking %q for WebTransport: %w", url, err)
	}
	// An offer is the port, then a space and the fingerprints if there are any. Further lines are
	// left for later versions.
	line, _, _ := strings.Cut(offer, "\n")
	port, fingerprints, _ := strings.Cut(line, " ")
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || len(offer) > maxOffer {
		return nil, fmt.Errorf("webdial: %q is not the URL of a webdial.Handler: it answered %.40q", url, offer)
	}
	udp := "https://" + host + ":" + port + "/"
	conn, err := webtransport.Dialer(cfg.WebTransport)(ctx, udp, cmp.Or(cfg.WebTransport.Fingerprint, fingerprints))
	// A browser does not tell a page why its handshake failed, so name the likely cause.
	if origin := foreignOrigin(udp); err != nil && origin != "" && strings.Contains(err.Error(), "WebTransportError") {
		err = fmt.Errorf("%w (the page is on another host or port, so the server must list %q in webtransport.Config.Origins)", err, origin)
	}
	return conn, err
}

func statusError(status int) error { return fmt.Errorf("the server answered with status %d", status) }
