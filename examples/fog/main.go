// Fog plays a short game over QUIC: two teams of bots under fog of war, and a spectator. It draws
// what each side's client holds, and fails if that is not exactly what the rules allow.
//
// With no flags the server and the bots share a process. To part them, run with -listen, which
// prints the flags for the other end.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"github.com/facet/facet/quictransport"
)

func main() {
	listen := flag.String("listen", "", "run only the server, on this `address`")
	connect := flag.String("connect", "", "run only the bots, against the server at this `address`")
	fingerprint := flag.String("fingerprint", "", "the server's certificate `hash`, for -connect")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), *listen, *connect, *fingerprint, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, listen, connect, fingerprint string, out io.Writer) error {
	switch {
	case listen != "" && connect != "":
		return errors.New("give -listen or -connect, not both")
	case (connect == "") != (fingerprint == ""):
		return errors.New("-connect and -fingerprint go together")
	case connect != "":
		if err := bots(ctx, connect, fingerprint); err != nil {
			return err
		}
		fmt.Fprintf(out, "The server found all %d views right.\n", players)
		return nil
	case listen != "":
		ln, err := quictransport.Listen(listen, quictransport.Config{})
		if err != nil {
			return err
		}
		defer ln.Close()
		fmt.Fprintf(out, "Waiting for: -connect %s -fingerprint %s\n", ln.Addr(), ln.Fingerprint())
		return serve(ctx, ln, out)
	}

	ln, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 14*time.Second)
	defer cancel()
	played := make(chan error)
	go func() { played <- bots(ctx, ln.Addr().String(), ln.Fingerprint()) }()
	err = serve(ctx, ln, out)
	ln.Close()
	return errors.Join(err, <-played)
}

// bots runs a client for every seat, each on its own connection.
func bots(ctx context.Context, addr, fingerprint string) error {
	var wg sync.WaitGroup
	errs := make([]error, players)
	for i := range errs {
		wg.Go(func() { errs[i] = bot(ctx, addr, fingerprint) })
	}
	wg.Wait()
	return errors.Join(errs...)
}
