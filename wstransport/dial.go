//go:build !js

package wstransport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/internal/wsmux"
)

func dial(ctx context.Context, address string, cfg Config) (*wsmux.Mux, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	tlsConf := cmp.Or(cfg.TLS.Clone(), new(tls.Config))
	if cfg.Fingerprint != "" {
		if u.Scheme != "wss" && u.Scheme != "https" {
			return nil, errors.New("a fingerprint needs a wss or https URL")
		}
		if err := devcert.Pin(tlsConf, cfg.Fingerprint); err != nil {
			return nil, err
		}
	}
	client := &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: cfg.DialContext, TLSClientConfig: tlsConf},
		// Browsers follow none either, and one could lead away from TLS.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	defer client.CloseIdleConnections()
	//nolint:bodyclose // websocket.Dial has closed it
	ws, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{
		HTTPClient: client, HTTPHeader: cfg.Header, Subprotocols: []string{wsmux.Protocol},
	})
	if errors.Is(err, websocket.ErrBadStatus) {
		why, _ := io.ReadAll(response.Body) // in memory, and at most 1 KiB
		return nil, fmt.Errorf("the server answered %s: %q", response.Status, strings.TrimSpace(string(why)))
	}
	if err != nil {
		return nil, err
	}
	if ws.Subprotocol() != wsmux.Protocol {
		return nil, errors.Join(fmt.Errorf("the server does not speak %s", wsmux.Protocol), ws.CloseNow())
	}
	peer := devcert.Peer(u.Host, response.TLS)
	peer.Header = response.Header
	return serve(ws, peer, cfg, func() {}), nil
}
