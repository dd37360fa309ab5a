//go:build !js

package webdial_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/facet/facet"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/webdial"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	shared, mux := schema.Must(), http.NewServeMux()
	site := httptest.NewServer(mux)
	defer site.Close()

	// One UDP port for native players and WebTransport, and one URL for pages.
	udp, err := webtransport.Listen("127.0.0.1:0", webtransport.Config{Origins: []string{site.URL}})
	if err != nil {
		log.Fatal(err)
	}
	ws, err := wstransport.NewListener(wstransport.Config{})
	if err != nil {
		log.Fatal(err)
	}
	mux.Handle("/play", webdial.Handler(udp, ws))
	server, err := facet.Serve(shared, facet.Config{}, udp, ws)
	if err != nil {
		log.Fatal(err)
	}
	go server.Run(ctx) //nolint:errcheck // it is nil when ctx ends

	game, err := facet.New(shared, facet.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer game.Close()
	// In a page, "/play" is enough.
	err = game.Connect(ctx, webdial.Dialer(webdial.Config{}), facet.Join{Addr: site.URL + "/play"})
	fmt.Println(game.Status(), err)
	// Output: online <nil>
}
