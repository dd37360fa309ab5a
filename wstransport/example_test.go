//go:build !js

package wstransport_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/facet/facet/wstransport"
)

func Example() {
	ln, err := wstransport.NewListener(wstransport.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	mux := http.NewServeMux()
	mux.Handle("/play", ln)
	site := httptest.NewServer(mux)
	defer site.Close()

	ctx := context.Background()
	dial := wstransport.Dialer(wstransport.Config{})
	client, err := dial(ctx, site.URL+"/play", "")
	if err != nil {
		log.Fatal(err)
	}
	client.Close(7, "only looking")

	server, err := ln.Accept(ctx)
	if err != nil {
		log.Fatal(err)
	}
	_, err = server.Receive(ctx)
	fmt.Println(err)
	// Output: transport: closed by the peer (code 7): "only looking"
}
