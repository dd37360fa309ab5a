// Hello is the README's game: the first miner to dig 60 gold wins. It plays offline, unless a flag
// such as --server or --connect says otherwise.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
)

var (
	Gold  = ecs.NewComponent[uint32]("gold")
	Miner = facet.NewKind("miner", Gold)
	Dig   = facet.NewMessage[struct{}]("dig", facet.ToServer)
	Won   = facet.NewMessage[string]("won", facet.ToClients)

	Schema = schema.Must(
		schema.Share(Gold, schema.Reliable, schema.To(filter.Owner)), // nobody else is sent it
		Miner.Entry(), Dig.Entry(), Won.Entry(),
	)
)

func setup(game *facet.Net) {
	// The rules run on the server, and change World.
	game.OnJoin(func(p *facet.Player) { p.Data = Miner.Spawn(game, p) })
	Dig.Handle(game, func(p *facet.Player, _ struct{}) {
		gold := Gold.Mut(game.World(), p.Data.(ecs.Entity))
		*gold++
		if *gold == 60 {
			check(Won.Broadcast(game, p.Name()))
			game.Close()
		}
	})

	// A player sends what it does, and sees View.
	game.OnClientTick(func(time.Duration) { _ = Dig.Send(game, struct{}{}) })
	game.OnDisconnect(func(why error) { log.Print("disconnected: ", why); game.Close() })
	Won.Receive(game, func(winner string) {
		for _, gold := range Gold.All(game.View()) {
			fmt.Printf("%q won. I have %d gold.\n", winner, gold)
		}
	})
}

func main() {
	launch := facet.Flags(flag.CommandLine)
	flag.Parse()
	ctx, quic := context.Background(), quictransport.Carrier(quictransport.Config{})
	game, err := launch.Start(ctx, Schema, facet.Config{Name: "Ann"}, quic, setup)
	check(err)
	check(game.Run(ctx))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
