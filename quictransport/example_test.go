package quictransport_test

import (
	"context"
	"fmt"
	"log"

	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

func Example() {
	ctx := context.Background()
	ln, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()

	client, err := quictransport.Dial(ctx, ln.Addr().String(), quictransport.Config{
		Fingerprint: ln.Fingerprint(),
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := client.Send([]byte("hello")); err != nil {
		log.Fatal(err)
	}
	client.Close(0, "done")
	defer transport.Linger(ctx, client) // do not exit before the flush is over

	server, err := ln.Accept(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for {
		m, err := server.Receive(ctx)
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Printf("%s\n", m.Data)
	}
	// Output:
	// hello
	// transport: closed by the peer (code 0): "done"
}
