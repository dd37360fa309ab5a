package transport_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/facet/facet/transport"
)

func ExamplePipe() {
	server, client := transport.Pipe()
	if err := server.Send([]byte("you are out")); err != nil {
		log.Fatal(err)
	}
	server.Close(7, "kicked")

	for {
		m, err := client.Receive(context.Background())
		if closed, ok := errors.AsType[*transport.CloseError](err); ok {
			fmt.Println(closed.Code, closed.Reason)
			break
		} else if err != nil {
			log.Fatal(err) // the link was lost
		}
		fmt.Printf("%s\n", m.Data)
	}
	// Output:
	// you are out
	// 7 kicked
}

func ExampleLoopback() {
	ctx := context.Background()
	ln := transport.NewLoopback(transport.Limits{Backlog: 8})
	defer ln.Close()
	if _, err := ln.Dial(ctx, "", ""); err != nil {
		log.Fatal(err)
	}
	server, err := ln.Accept(ctx)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(server.Send([]byte("first")))
	fmt.Println(server.Send([]byte("second"))) // the client has received nothing
	// Output:
	// <nil>
	// transport: backlog is full: 5 of 8 bytes are in use, and the message has 6
}

func ExampleCondition() {
	_, client := transport.Pipe()
	link, err := transport.Condition(client, transport.Conditions{
		Latency: 75 * time.Millisecond,
		Loss:    0.25,
	}, 1) // the seed
	if err != nil {
		log.Fatal(err)
	}
	defer link.Close(0, "")
	fmt.Println(link.Stats().RTT)

	if err := link.Set(transport.Conditions{}); err != nil { // a perfect link again
		log.Fatal(err)
	}
	fmt.Println(link.Stats().RTT)
	// Output:
	// 150ms
	// 0s
}

func ExampleFailover() {
	ln := transport.NewLoopback(transport.Limits{})
	defer ln.Close()
	dial := func(ctx context.Context, addr, _ string) (transport.Conn, error) { // such as quictransport.Dialer's
		if addr != "west:40000" {
			return nil, errors.New("it is down")
		}
		fmt.Println("connected to", addr)
		return ln.Dial(ctx, "", "")
	}

	conn, err := transport.Failover(dial)(context.Background(), "east:40000,west:40000", "")
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close(0, "")
	// Output: connected to west:40000
}

func ExampleFlush() {
	near, _ := transport.Pipe()
	players := []transport.Conn{near}

	for _, c := range players {
		fmt.Println(c.SendDatagram([]byte("this tick's state")))
	}
	for _, c := range players { // only now, so that a carrier that batches sends one batch
		transport.Flush(c)
	}
	// Output: <nil>
}

func ExampleLinger() {
	_, client := transport.Pipe()
	link, err := transport.Condition(client, transport.Conditions{Latency: time.Millisecond}, 1)
	if err != nil {
		log.Fatal(err)
	}
	link.Close(0, "goodbye")
	fmt.Println(transport.Linger(context.Background(), link)) // the program may now exit
	// Output: <nil>
}
