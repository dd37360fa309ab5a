// Replicator replicates one entity from a server to a client over QUIC.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

// Both ends share the components and the schema.
var (
	Name   = ecs.NewComponent[string]("name")
	Gold   = ecs.NewComponent[uint32]("gold")
	Schema = schema.Must(schema.Share(Name, schema.Reliable), schema.Share(Gold))
)

func main() {
	ctx := context.Background()
	ln, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
	check(err)
	defer ln.Close()
	go serve(ctx, ln)
	play(ctx, ln.Addr().String(), ln.Fingerprint())
}

func serve(ctx context.Context, ln transport.Listener) {
	world := ecs.NewWorld()
	srv := server.New(world, Schema, server.Config{})
	dragon := world.Spawn()
	Name.Set(world, dragon, "dragon")
	Gold.Set(world, dragon, 9000)
	check(srv.SetNetworked(dragon, filter.All))
	check(srv.SetReliable(dragon, Gold, filter.Owner)) // only its owner learns this

	conn, err := ln.Accept(ctx)
	check(err)
	check(srv.MarkPlayerReady(srv.AddPlayer()))
	for _, buf := range srv.CollectUpdates() { // a game does this every tick
		check(conn.Send(buf))
	}
}

func play(ctx context.Context, addr, fingerprint string) {
	conn, err := quictransport.Dial(ctx, addr, quictransport.Config{Fingerprint: fingerprint})
	check(err)
	defer transport.Linger(ctx, conn)
	defer conn.Close(0, "bye")

	world := ecs.NewWorld()
	cl := client.New(world, Schema, client.Config{})
	msg, err := conn.Receive(ctx)
	check(err)
	check(cl.Apply(msg.Data))
	for e, name := range Name.All(world) {
		fmt.Printf("I see a %s. Do I see its gold? %v\n", name, Gold.Has(world, e))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
