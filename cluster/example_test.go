package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

var Game = schema.Must(schema.Share(ecs.NewComponent[uint32]("gold"), schema.Reliable))

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func openRoom(_ context.Context, room *cluster.Room) (*facet.Net, error) {
	game, err := facet.New(Game, facet.Config{Dedicated: true, MaxPlayers: 2, ResumeGrace: 30 * time.Second})
	if err != nil {
		return nil, err
	}
	game.OnJoin(func(p *facet.Player) { fmt.Println(p.Name(), "joins", room.Name) })
	return game, nil
}

// exampleCell returns a cell of this process alone, with one room server.
func exampleCell(cfg cluster.ServerConfig) (*cluster.Cluster, *cluster.Server) {
	cell, err := cluster.Connect(context.Background(), cluster.Config{})
	check(err)
	server, err := cell.Serve(context.Background(), cfg)
	check(err)
	return cell, server
}

// exampleVisit joins through a new gateway, and leaves again.
func exampleVisit(cell *cluster.Cluster, join facet.Join) (*cluster.Gateway, error) {
	ln := transport.NewLoopback(transport.Limits{})
	gateway, err := cell.Gateway(ln)
	check(err)
	game, err := facet.New(Game, facet.Config{})
	check(err)
	defer game.Close()
	return gateway, game.Connect(context.Background(), ln.Dial, join)
}

// A room server, which runs until it is interrupted.
func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cell, err := cluster.Connect(ctx, cluster.Config{URL: os.Getenv("FACET_NATS_URL")})
	check(err)
	defer cell.Close()
	server, err := cell.Serve(ctx, cluster.ServerConfig{Open: openRoom})
	check(err)
	_, err = server.Open(ctx, "lobby", nil)
	check(err)
	<-ctx.Done()
}

func ExampleConnect() {
	ctx := context.Background()
	first, err := cluster.Connect(ctx, cluster.Config{Listen: "127.0.0.1:0"}) // with no URL, it embeds NATS
	check(err)
	defer first.Close()

	second, err := cluster.Connect(ctx, cluster.Config{URL: first.URL()}) // as another process would
	check(err)
	defer second.Close()
	fmt.Println(second.Ping(ctx))
	// Output: <nil>
}

func ExampleCluster_Serve() {
	ctx := context.Background()
	cell, err := cluster.Connect(ctx, cluster.Config{})
	check(err)
	defer cell.Close()
	_, err = cell.Create(ctx, "harbour", nil)
	fmt.Println(errors.Is(err, cluster.ErrNoServer))

	server, err := cell.Serve(ctx, cluster.ServerConfig{Name: "east", Open: openRoom})
	check(err)
	defer server.Close()
	room, err := cell.Create(ctx, "harbour", nil)
	check(err)
	fmt.Println(room.Name, "is on", room.Server)
	// Output:
	// true
	// harbour is on east
}

func ExampleCluster_Gateway() {
	ctx := context.Background()
	cell, server := exampleCell(cluster.ServerConfig{Open: openRoom})
	defer cell.Close()
	_, err := server.Open(ctx, "lobby", nil)
	check(err)

	ln, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
	check(err)
	gateway, err := cell.Gateway(ln)
	check(err)
	defer gateway.Close()

	game, err := facet.New(Game, facet.Config{})
	check(err)
	defer game.Close()
	gateways, fingerprint := ln.Addr().String(), ln.Fingerprint()
	dial := transport.Failover(quictransport.Dialer(quictransport.Config{}))
	check(game.Connect(ctx, dial, facet.Join{Addr: gateways, Fingerprint: fingerprint, Room: "lobby", Name: "Ann"}))
	// Output: Ann joins lobby
}

func ExampleGateway_Stats() {
	cell, _ := exampleCell(cluster.ServerConfig{Open: openRoom})
	defer cell.Close()
	gateway, err := exampleVisit(cell, facet.Join{Room: "nowhere"})
	fmt.Println(err, gateway.Stats().Refused)
	// Output: no such room 1
}

func ExampleCluster_Create() {
	ctx := context.Background()
	cell, _ := exampleCell(cluster.ServerConfig{Open: openRoom})
	defer cell.Close()

	room, err := cell.Create(ctx, "Ann's game", cluster.Meta{"map": "desert"})
	check(err)
	fmt.Println(room.Name, room.Capacity)
	_, err = cell.Create(ctx, "Ann's game", nil)
	fmt.Println(errors.Is(err, cluster.ErrTaken))
	// Output:
	// Ann's game 2
	// true
}

func ExampleCluster_Rooms() {
	ctx := context.Background()
	cell, server := exampleCell(cluster.ServerConfig{Open: openRoom})
	defer cell.Close()
	_, err := server.Open(ctx, "lobby", cluster.Meta{"map": "harbour"})
	check(err)

	rooms, err := cell.Rooms(ctx)
	check(err)
	for _, room := range rooms {
		fmt.Printf("%q on %q: %d of %d\n", room.Name, room.Meta["map"], room.Players, room.Capacity)
	}
	// Output: "lobby" on "harbour": 0 of 2
}

func ExampleCluster_JoinOrCreate() {
	ctx := context.Background()
	cell, _ := exampleCell(cluster.ServerConfig{Open: openRoom})
	defer cell.Close()

	for range 3 {
		room, err := cell.JoinOrCreate(ctx, cluster.Rule{Pool: "duel", Meta: cluster.Meta{"map": "desert"}})
		check(err)
		fmt.Println(room.Name)
	}
	// Output:
	// duel-1
	// duel-1
	// duel-2
}

func ExampleServerConfig_match() {
	cfg := cluster.ServerConfig{Open: openRoom}
	cfg.Match = func(_ context.Context, a facet.Applicant) (cluster.Rule, error) {
		if a.Room != "duel" {
			return cluster.Rule{}, cluster.ErrNoRoom
		}
		return cluster.Rule{Pool: "duel"}, nil
	}
	cell, _ := exampleCell(cfg)
	defer cell.Close()

	_, err := exampleVisit(cell, facet.Join{Room: "duel", Name: "Ann"})
	check(err)
	_, err = exampleVisit(cell, facet.Join{Room: "chess", Name: "Bob"})
	fmt.Println(err)
	// Output:
	// Ann joins duel-1
	// no such room
}

func ExampleServer_Open() {
	cell, server := exampleCell(cluster.ServerConfig{Name: "east", Open: openRoom})
	defer cell.Close()
	room, err := server.Open(context.Background(), "lobby", nil)
	check(err)
	fmt.Println(room.Name, "is on", room.Server)
	// Output: lobby is on east
}

func ExampleRoom_SetMeta() {
	ctx := context.Background()
	cell, _ := exampleCell(cluster.ServerConfig{Open: func(_ context.Context, room *cluster.Room) (*facet.Net, error) {
		game, err := facet.New(Game, facet.Config{Dedicated: true})
		check(err)
		game.OnJoin(func(*facet.Player) { check(room.SetMeta(cluster.Meta{"phase": "playing"})) })
		return game, nil
	}})
	defer cell.Close()
	waiting := cluster.Rule{Pool: "duel", Meta: cluster.Meta{"phase": "waiting"}}
	room, err := cell.JoinOrCreate(ctx, waiting)
	check(err)
	_, err = exampleVisit(cell, facet.Join{Room: room.Name})
	check(err)

	other, err := cell.JoinOrCreate(ctx, waiting) // the first has a seat, but no longer fits
	check(err)
	fmt.Println(room.Name, other.Name)
	// Output: duel-1 duel-2
}

func ExampleServer_Drain() {
	cell, server := exampleCell(cluster.ServerConfig{Open: openRoom})
	defer cell.Close()
	_, err := server.Open(context.Background(), "lobby", nil)
	check(err)

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	if err := server.Drain(ctx); err != nil {
		log.Print("some matches are cut short: ", err)
	}
	server.Close()

	rooms, err := cell.Rooms(ctx)
	fmt.Println(len(rooms), err)
	// Output: 0 <nil>
}
