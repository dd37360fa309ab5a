// Arena is a team shooter for browsers. This program builds the page's client, serves it and the
// game, with bots, and prints the URL:
//
//	go -C examples/arena run .
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/signal"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/examples/arena/game"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen, on TCP and UDP")
	bots := flag.Uint("bots", 7, "how many bots play")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, *addr, int(*bots), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, addr string, bots int, out io.Writer) error {
	tcp, udp, err := listen(addr)
	if err != nil {
		return err
	}
	defer tcp.Close()
	defer udp.Close()
	site, err := buildSite(ctx)
	if err != nil {
		return err
	}
	s, err := newServer(site, udp, facet.Config{Accept: game.Accept, ResumeGrace: time.Minute}, bots)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Play at http://%s\n", tcp.Addr())
	return s.serve(ctx, tcp)
}

// listen opens one port number on TCP and UDP, so that WebTransport finds the page's origin its own.
func listen(addr string) (net.Listener, net.PacketConn, error) {
	tcp, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, nil, err
	}
	udp, err := net.ListenPacket("udp", tcp.Addr().String())
	if err != nil {
		tcp.Close()
		return nil, nil, err
	}
	return tcp, udp, nil
}
