package quictransport_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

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

func ExampleCarrier() {
	carrier := quictransport.Carrier(quictransport.Config{}) // as facet.Launch takes it
	ln, err := carrier.Listen("127.0.0.1:0", "", "")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()

	// Dial is quictransport.Dialer's, as facet.Net's Connect takes it.
	_, err = carrier.Dial(context.Background(), ln.Addr().String(), strings.Repeat("0", 64))
	fmt.Println(errors.Is(err, transport.ErrFingerprint))
	// Output: true
}
