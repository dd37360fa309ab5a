// Mines runs a whole cell on loopback, with nothing installed: NATS, two gateways, two room servers
// and twelve bots. One gateway closes in the middle of play. It exits 0 if those bots resume, every
// bot then sees what its room has, and the servers drain.
//
//	go -C cluster run ./examples/mines
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/quictransport"
)

const bots = 3 * seats

func main() {
	if err := run(context.Background(), log.New(os.Stdout, "", 0)); err != nil {
		log.Fatal(err)
	}
}

// A cell is what a deployment spreads over machines. There, each server and gateway has its own
// process, which calls cluster.Connect with the URL of NATS.
type cell struct {
	*cluster.Cluster
	mines    mines
	servers  []*cluster.Server
	gateways []*cluster.Gateway
	join     facet.Join // names every gateway, and no room
}

func run(ctx context.Context, out *log.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	embedded, err := cluster.Connect(ctx, cluster.Config{})
	if err != nil {
		return err
	}
	defer embedded.Close()
	c := &cell{Cluster: embedded, mines: mines{rooms: map[string]*facet.Net{}}}
	if err := c.start(ctx); err != nil {
		return err
	}

	var all crew
	defer func() { all.leave() }()
	for range bots {
		b, err := newBot(c.join)
		if err != nil {
			return err
		}
		all = append(all, b)
	}
	for _, step := range []func(context.Context, crew, *log.Logger) error{c.fill, c.loseGateway, c.compare, c.drain} {
		if err := step(ctx, all, out); err != nil {
			return err
		}
	}
	return nil
}

func (c *cell) start(ctx context.Context) error {
	var addrs, fingerprints []string
	for _, name := range []string{"east", "west"} {
		server, err := c.Serve(ctx, cluster.ServerConfig{Name: name, Open: c.mines.open, Match: match})
		if err != nil {
			return err
		}
		ln, err := quictransport.Listen("127.0.0.1:0", quictransport.Config{})
		if err != nil {
			return err
		}
		gateway, err := c.Gateway(ln)
		if err != nil {
			return err
		}
		c.servers = append(c.servers, server)
		c.gateways = append(c.gateways, gateway)
		addrs = append(addrs, ln.Addr().String())
		fingerprints = append(fingerprints, ln.Fingerprint())
	}
	c.join = facet.Join{Addr: strings.Join(addrs, ","), Fingerprint: strings.Join(fingerprints, ",")}
	return nil
}

// fill plays until every bot has been matched and has some gold.
func (c *cell) fill(ctx context.Context, all crew, out *log.Logger) error {
	if err := all.playUntil(ctx, "the bots dig", func(b *bot) bool { return b.gold() >= 30 }); err != nil {
		return err
	}
	rooms, err := c.Rooms(ctx)
	for _, room := range rooms {
		out.Printf("%s on %s has %d of %d players", room.Name, room.Server, room.Players, room.Capacity)
	}
	return err
}

// loseGateway closes the busier gateway, and plays to the end.
func (c *cell) loseGateway(ctx context.Context, all crew, out *log.Logger) error {
	busier := c.gateways[0]
	if c.gateways[1].Stats().Players > busier.Stats().Players {
		busier = c.gateways[1]
	}
	had := busier.Stats().Players
	busier.Close()
	for i, b := range all {
		b.goal = b.gold() + 30 + uint32(i)
	}
	if err := all.playUntil(ctx, "the bots are rich", (*bot).rich); err != nil {
		return err
	}
	resumed := 0
	for _, b := range all {
		if b.resumed {
			resumed++
		}
	}
	if resumed != had {
		return fmt.Errorf("the gateway had %d bots, and %d resumed", had, resumed)
	}
	out.Printf("a gateway closed, and its %d bots resumed through the other", had)
	return nil
}

func (c *cell) compare(ctx context.Context, all crew, out *log.Logger) error {
	err := all.playUntil(ctx, "the views are right", func(b *bot) bool {
		return maps.Equal(scoresIn(b.Net, b.View()), c.mines.truth(b.Room()))
	})
	if err == nil {
		out.Printf("all %d bots see what their rooms have", len(all))
	}
	return err
}

func (c *cell) drain(ctx context.Context, all crew, out *log.Logger) (err error) {
	drained := make(chan error, len(c.servers))
	for _, server := range c.servers {
		go func() { drained <- server.Drain(ctx) }()
	}
	all.leave()
	for range c.servers {
		err = errors.Join(err, <-drained)
	}
	if err == nil {
		out.Print("both servers have drained")
	}
	return err
}
