//go:build !js

package webtransport_test

import (
	"context"
	"fmt"
	"log"

	"github.com/facet/facet/webtransport"
)

func Example() {
	ln, err := webtransport.Listen("127.0.0.1:0", webtransport.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	fingerprints, err := ln.BrowserFingerprints()
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	dial := webtransport.Dialer(webtransport.Config{})
	client, err := dial(ctx, "https://"+ln.Addr().String(), fingerprints)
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
