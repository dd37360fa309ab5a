// Coins is a small game. Its flags make it a server or a client.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/facet/facet"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

func main() {
	launch := facet.Flags(flag.CommandLine)
	lag := flag.Duration("lag", 0, "delay everything by this long, each way")
	flag.Parse()

	ctx := context.Background()
	quic := quictransport.Carrier(quictransport.Config{})
	game, err := launch.Start(ctx, Schema, facet.Config{Name: "you"}, quic, setup)
	check(err)
	check(game.Simulate(transport.Conditions{Latency: *lag}))
	game.OnDisconnect(func(why error) {
		show("Disconnected: " + why.Error() + "\n")
		game.Close()
	})

	restore := func() {}
	if !launch.Server { // a dedicated server has no player, so it reads no keys
		restore = readKeys(game)
	}
	err = game.Run(ctx)
	restore()
	check(err)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
