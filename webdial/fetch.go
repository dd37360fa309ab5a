//go:build !js

package webdial

import (
	"context"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/facet/facet/internal/carrier/webclient"
)

// fetch returns the host that address names, without its port, and the text found there. It
// reaches the server as the WebSocket would.
func fetch(ctx context.Context, address string, cfg Config) (host, text string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", "", err
	}
	ws := cfg.WebSocket
	maps.Copy(request.Header, ws.Header)
	client, err := webclient.New(request.URL, ws.TLS, ws.Fingerprint, ws.DialContext)
	if err != nil {
		return "", "", err
	}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return "", "", err
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	if response.StatusCode != http.StatusOK {
		return "", "", statusError(response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxOffer+1))
	return strings.TrimSuffix(request.URL.Host, ":"+request.URL.Port()), string(body), err
}

// foreignOrigin returns nothing, since native Go sends no origin.
func foreignOrigin(string) string { return "" }
