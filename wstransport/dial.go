//go:build !js

package wstransport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"github.com/facet/facet/internal/carrier/webclient"
	"github.com/facet/facet/internal/carrier/wsmux"
	"github.com/facet/facet/internal/devcert"
	"github.com/facet/facet/transport"
)

func dial(ctx context.Context, address, fingerprint string, cfg Config) (*wsmux.Mux, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	client, err := webclient.New(u, cfg.TLS, cmp.Or(fingerprint, cfg.Fingerprint), cfg.DialContext)
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	//nolint:bodyclose // websocket.Dial has closed it
	ws, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{
		HTTPClient: client, HTTPHeader: cfg.Header, Subprotocols: []string{wsmux.Protocol},
	})
	if errors.Is(err, websocket.ErrBadStatus) {
		why, _ := io.ReadAll(response.Body) // in memory, and at most 1 KiB
		err = fmt.Errorf("the server answered %s: %q", response.Status, strings.TrimSpace(string(why)))
		if response.Header.Get("Retry-After") != "" {
			err = fmt.Errorf("%w: %w", transport.ErrBusy, err)
		}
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
