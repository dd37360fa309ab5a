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
	"github.com/facet/facet/webdial"
	"github.com/facet/facet/wstransport"
)

func testGuidesPage(t *testing.T, browser *browsertest.Browser) {
	ws, err := wstransport.NewListener(wstransport.Config{})
	require.NoError(t, err)
	server, err := facet.Serve(schema.Must(), facet.Config{}, ws)
	require.NoError(t, err)
	defer server.Close()
	mux := http.NewServeMux()
	mux.Handle("/", browsertest.Build(t, "github.com/facet/facet/examples/page"))
	mux.Handle("/play", webdial.Handler(nil, ws))
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	joined := false
	server.OnJoin(func(*facet.Player) { joined = true; stop() })
	browser.Open(t, site.URL)
	require.NoError(t, server.Run(ctx))
	require.True(t, joined)
}
