// Package webclient makes the HTTP client with which native Go reaches a game's web server.
package webclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"

	"github.com/facet/facet/internal/devcert"
)

// New returns a client for u, which trusts only the fingerprint if that is not empty. conf and dial
// may be nil. The caller closes the client's idle connections.
func New(u *url.URL, conf *tls.Config, fingerprint string,
	dial func(ctx context.Context, network, addr string) (net.Conn, error),
) (*http.Client, error) {
	conf = cmp.Or(conf.Clone(), new(tls.Config))
	conf.NextProtos = nil // net/http adds "h2" to a config that it shares, and this client speaks only HTTP/1.1
	if fingerprint != "" {
		if u.Scheme != "wss" && u.Scheme != "https" {
			return nil, errors.New("a fingerprint needs a wss or https URL")
		}
		if err := devcert.Pin(conf, fingerprint); err != nil {
			return nil, err
		}
	}
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dial, TLSClientConfig: conf},
		// A page follows none either, and one could lead away from TLS.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}
