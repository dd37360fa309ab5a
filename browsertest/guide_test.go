package browsertest_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/browsertest"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/webdial"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

func testGuidesPage(t *testing.T, browser *browsertest.Browser) {
	page := browsertest.Build(t, "github.com/facet/facet/examples/page")
	t.Run("WebTransport", func(t *testing.T) {
		udp, err := webtransport.Listen("127.0.0.1:0", webtransport.Config{Origins: []string{"http://127.0.0.1:*"}})
		require.NoError(t, err)
		requireJoin(t, browser, page, webdial.Handler(udp, nil), udp)
	})
	t.Run("WebSocket", func(t *testing.T) {
		ws, err := wstransport.NewListener(wstransport.Config{})
		require.NoError(t, err)
		requireJoin(t, browser, page, webdial.Handler(nil, ws), ws)
	})
}

// requireJoin requires that page, by way of play, joins a game that is served on ln.
func requireJoin(t *testing.T, browser *browsertest.Browser, page, play http.Handler, ln transport.Listener) {
	server, err := facet.Serve(schema.Must(), facet.Config{}, ln)
	require.NoError(t, err)
	defer server.Close()
	mux := http.NewServeMux()
	mux.Handle("/", page)
	mux.Handle("/play", play)
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	joined := false
	server.OnJoin(func(*facet.Player) {
		joined = true
		stop()
	})
	browser.Open(t, site.URL)
	require.NoError(t, server.Run(ctx))
	require.True(t, joined)
}
