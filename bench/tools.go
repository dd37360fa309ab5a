package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/inspect"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/metrics"
	"github.com/facet/facet/transport"
)

const (
	toolsRate = 20 // ticks a second, and in a block
	// pageGone is longer than the inspector goes on sampling after a page's last request.
	pageGone = 6 * time.Second
	// toolsPatience bounds joining, and keeps players that say nothing from timing out.
	toolsPatience = 10 * time.Minute
)

func runTools(ctx context.Context, opts options, out *report.Report) error {
	ctx, cancel := context.WithTimeout(ctx, toolsPatience)
	defer cancel()
	var games [3]*netGame
	for i := range games {
		g, err := newNetGame(ctx, workload.Zones)
		if err != nil {
			return err
		}
		defer g.close()
		games[i] = g
	}
	metrics.New().Watch(games[1].net)
	page, err := inspect.New(games[2].net, inspect.Config{}).Listen(":0")
	if err != nil {
		return err
	}
	defer func() { _ = page.Close() }() // the figures stand whatever it returns
	if err := games[2].serveRequest(ctx, page.URL()+"api/live"); err != nil {
		return err
	}
	time.Sleep(pageGone)

	playBlock(games) // to warm up
	blocks := make([][3]time.Duration, opts.rounds*measure.Ticks/toolsRate)
	for i := range blocks {
		blocks[i] = playBlock(games)
	}
	for _, g := range games {
		if sum := workload.Sum(g.first.View()); g.Err() != nil || g.first.View().Len() == 0 || sum != workload.Sum(games[0].first.View()) {
			return errors.Join(g.Err(), fmt.Errorf("the first player's world is empty, or differs between the games: %v", sum))
		}
	}
	overhead := func(game int) float64 {
		return measure.MedianOf(blocks, func(b [3]time.Duration) float64 { return float64(b[game]) / float64(b[0]) })
	}
	out.Value("bare_tick_us", measure.MedianOf(blocks, func(b [3]time.Duration) float64 { return b[0].Seconds() * 1e6 / toolsRate }))
	out.Target("metrics_overhead", overhead(1), 1.1)
	out.Target("inspector_closed_overhead", overhead(2), 1.1)
	seek, err := seekRatio()
	out.Target("seek_ratio", seek, 3)
	return err
}

// playBlock has the games take turns, and turns to go first, so that they share the machine's noise.
func playBlock(games [3]*netGame) (spent [3]time.Duration) {
	for tick := range toolsRate {
		for turn := range games {
			i := (tick + turn) % len(games)
			spent[i] += games[i].tick()
		}
	}
	return spent
}

// netGame is a workload on a Net. The first player is a real client. Once they have joined, the
// others only empty their connections, so that their worlds do not push the server's out of the cache.
type netGame struct {
	*workload.Game
	net, first *facet.Net
	clients    []*facet.Net
	conns      []transport.Conn
}

func newNetGame(ctx context.Context, spec workload.Spec) (*netGame, error) {
	shared, err := spec.Schema()
	if err != nil {
		return nil, err
	}
	listener := transport.NewLoopback(transport.Limits{})
	cfg := facet.Config{TickRate: toolsRate, MaxPlayers: spec.Players, JoinsPerTick: spec.Players, IdleTimeout: toolsPatience, HideRoster: true}
	n, err := facet.Serve(shared, cfg, listener)
	if err != nil {
		return nil, err
	}
	g := &netGame{Game: &workload.Game{Schema: shared, World: n.World(), Server: n.Server()}, net: n}
	n.OnError(g.Note)
	n.OnJoin(func(p *facet.Player) { g.Players = append(g.Players, p.ID()) })
	n.OnLeave(func(p *facet.Player, why *facet.Error) { g.Note(fmt.Errorf("player %d: %w", p.ID(), why)) })
	for len(g.Players) < spec.Players && g.Err() == nil {
		g.Note(g.join(ctx, listener))
	}
	if g.Err() != nil || g.Populate(spec) != nil {
		g.close()
		return nil, g.Err()
	}
	g.first = g.clients[0]
	n.OnTick(func(time.Duration) { g.Write() })
	return g, nil
}

// join admits one player, and runs no tick.
func (g *netGame) join(ctx context.Context, listener *transport.Loopback) error {
	client, err := facet.New(g.Schema, facet.Config{IdleTimeout: toolsPatience})
	if err != nil {
		return err
	}
	conn, err := listener.Dial(ctx, "", "")
	if err != nil {
		return err
	}
	g.clients = append(g.clients, client)
	g.conns = append(g.conns, conn)
	client.OnDisconnect(g.Note)
	err = client.BeginConnect(func(context.Context, string, string) (transport.Conn, error) { return conn, nil }, facet.Join{})
	for err == nil && len(g.Players) < len(g.clients) {
		time.Sleep(50 * time.Microsecond)
		err = errors.Join(client.Update(0), g.net.Update(0), g.Err(), ctx.Err())
	}
	return err
}

// serveRequest updates the game, with no tick, until a request has been answered.
func (g *netGame) serveRequest(ctx context.Context, url string) error {
	answered := make(chan error, 1)
	go func() {
		response, err := http.Get(url)
		if err == nil {
			err = response.Body.Close()
			if response.StatusCode != http.StatusOK {
				err = fmt.Errorf("%s: %s", url, response.Status)
			}
		}
		answered <- err
	}()
	for {
		select {
		case err := <-answered:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Millisecond):
			g.Note(g.net.Update(0))
		}
	}
}

// tick returns the time that the server took.
func (g *netGame) tick() time.Duration {
	began := time.Now()
	g.Note(g.net.Update(time.Second / toolsRate))
	spent := time.Since(began)

	g.Note(g.first.Update(time.Second / toolsRate))
	polling, cancel := context.WithCancel(context.Background())
	cancel()
	for _, conn := range g.conns[1:] {
		for err := error(nil); err == nil; {
			_, err = conn.Receive(polling)
		}
	}
	return spent
}

func (g *netGame) close() {
	for _, client := range g.clients {
		client.Close()
	}
	g.net.Close()
}
