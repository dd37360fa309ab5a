package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

const (
	mixedOverSame = 1.05

	versionedPlayers, versionedEntities = 32, 500
	versionedTicks                      = 300
	versionedStep                       = time.Second / 20
)

// The four releases' forms of one component. The server has the third.
type (
	spotV1 struct{ X, Y float32 }
	spotV2 struct{ Y, X, Z float32 }
	spotV3 struct{ X, Y, Z float32 }
	spotV4 = laterPosition
)

var (
	servedSpot = ecs.NewComponent[spotV3]("spot")
	tickNews   = facet.NewMessage[int32]("news", facet.ToClients)
)

const servedVersion = 3

// releases returns the schemas of versions 1 to 4. Each has the message, so that a mixed crowd is sent as much.
func releases() []*schema.Schema {
	var all []*schema.Schema
	for _, spot := range []ecs.ID{ecs.NewComponent[spotV1]("spot"), ecs.NewComponent[spotV2]("spot"), servedSpot, ecs.NewComponent[spotV4]("spot")} {
		all = append(all, schema.Must(schema.Share(spot, schema.Reliable), tickNews.Entry()))
	}
	return all
}

// versionedGame is a server whose entities all move at each tick, and its clients.
type versionedGame struct {
	server  *facet.Net
	clients []*facet.Net
	micros  []float64 // of the server's Updates
	err     error
}

func (g *versionedGame) note(err error) { g.err = errors.Join(g.err, err) }

// start joins clients that take the given versions in turn.
func (g *versionedGame) start(versions ...uint32) (err error) {
	schemas, listener := releases(), transport.NewLoopback(transport.Limits{})
	// The ticks run faster than the clock that InboundRate follows.
	cfg := facet.Config{Version: servedVersion, TickRate: int(time.Second / versionedStep), InboundRate: 64 << 20}
	if g.server, err = facet.Serve(schemas[servedVersion-1], cfg, listener); err != nil {
		return err
	}
	g.server.OnError(g.note)
	g.addRules()
	for i := range versionedPlayers {
		version := versions[i%len(versions)]
		c, err := facet.New(schemas[version-1], facet.Config{Version: version})
		if err != nil {
			return err
		}
		g.clients = append(g.clients, c)
		c.OnError(g.note)
		g.note(c.BeginConnect(listener.Dial, facet.Join{}))
		for c.Status() == facet.Connecting {
			g.tick()
			time.Sleep(time.Millisecond)
		}
	}
	g.micros = nil
	return g.err
}

func (g *versionedGame) addRules() {
	w := g.server.World()
	entities := make([]ecs.Entity, versionedEntities)
	for i := range entities {
		entities[i] = w.Spawn()
		g.note(g.server.Server().SetNetworked(entities[i], filter.All))
	}
	g.server.OnTick(func(time.Duration) {
		for i, e := range entities {
			servedSpot.Set(w, e, spotV3{X: float32(i), Y: float32(g.server.Tick())})
		}
		g.note(tickNews.Broadcast(g.server, int32(g.server.Tick())))
	})
}

func (g *versionedGame) updateServer() {
	began := time.Now()
	g.note(g.server.Update(versionedStep))
	g.micros = append(g.micros, float64(time.Since(began))/float64(time.Microsecond))
}

func (g *versionedGame) updateClients() {
	for _, c := range g.clients {
		g.note(c.Update(versionedStep))
	}
}

func (g *versionedGame) tick() {
	g.updateServer()
	g.updateClients()
}

// check returns an error unless every client has kept up.
func (g *versionedGame) check() error {
	for i, c := range g.clients {
		if c.Status() != facet.Online || c.Tick() != g.server.Tick() || c.View().Len() < versionedEntities {
			g.note(fmt.Errorf("client %d is %v at tick %d, and the server is at %d", i, c.Status(), c.Tick(), g.server.Tick()))
		}
	}
	return g.err
}

func (g *versionedGame) close() {
	for _, c := range g.clients {
		c.Close()
	}
	if g.server != nil {
		g.server.Close()
	}
}

// serverMixedOverSame times a server whose clients have four versions against one whose clients have its own.
// The two take turns at going first, since that one finds the caches as all the clients have left them.
func serverMixedOverSame() (float64, error) {
	var same, mixed versionedGame
	defer same.close()
	defer mixed.close()
	if err := errors.Join(same.start(servedVersion), mixed.start(1, 2, 3, 4)); err != nil {
		return 0, err
	}
	first, second := &same, &mixed
	for range versionedTicks {
		first.updateServer()
		second.updateServer()
		first.updateClients()
		second.updateClients()
		first, second = second, first
	}
	return mixed.typicalMicros() / same.typicalMicros(), errors.Join(same.check(), mixed.check())
}

// typicalMicros returns the median time of two ticks in a row, one in each place of the turn.
func (g *versionedGame) typicalMicros() float64 {
	var pairs []float64
	for i := 0; i+1 < len(g.micros); i += 2 {
		pairs = append(pairs, g.micros[i]+g.micros[i+1])
	}
	return measure.Median(pairs)
}
