package workload

import (
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// Vec3 is a point in the world.
type Vec3 struct{ X, Y, Z float32 }

// The components of every entity.
var (
	Position = ecs.NewComponent[Vec3]("position")
	Health   = ecs.NewComponent[uint16]("health")
)

// A Game is the server's side of a workload: a world, its players and the writes
// of each tick. A suite may add marks or writes of its own through its fields.
type Game struct {
	Schema   *schema.Schema
	World    *ecs.World
	Server   *server.Server
	Entities []ecs.Entity // entity i is at i%len(Entities)
	Players  []filter.Player

	spec    Spec
	twist   Twist
	rng     rng
	grid    *grid // nil without zones
	spawned int
	err     error
}

// NewGame builds the world of spec, with its players ready and nothing collected.
func NewGame(spec Spec) (*Game, error) {
	shared, err := spec.Schema()
	if err != nil {
		return nil, fmt.Errorf("making the workload's schema: %w", err)
	}
	g := &Game{Schema: shared, World: ecs.NewWorld(), Players: make([]filter.Player, spec.Players)}
	g.Server = server.New(g.World, shared, server.Config{OnError: g.Note})
	g.join()
	return g, g.Populate(spec)
}

// Populate builds the world of spec in a Game that has its World, Server and Players.
func (g *Game) Populate(spec Spec) error {
	g.Entities = make([]ecs.Entity, spec.Entities)
	g.spec = spec
	g.rng = 1
	if spec.Columns > 0 {
		g.grid = newGrid(g)
	}
	for range spec.Entities {
		g.spawn()
	}
	if spec.Twist != nil {
		g.twist = spec.Twist(g)
	}
	return g.err
}

// Err returns the first error that the server returned or reported.
func (g *Game) Err() error { return g.err }

// Pick returns the game's next random number below n.
func (g *Game) Pick(n int) int { return g.rng.pick(n) }

// Note keeps the first error that is not nil, for Err.
func (g *Game) Note(err error) {
	if err != nil && g.err == nil {
		g.err = err
	}
}

// Write makes one tick's changes, in the floor's order.
func (g *Game) Write() {
	for range g.spec.Moves {
		p := Position.Mut(g.World, g.Entities[g.rng.pick(len(g.Entities))])
		p.X += 0.25
		p.Z += 0.5
	}
	for range g.spec.HealthWrites {
		e := g.Entities[g.rng.pick(len(g.Entities))]
		Health.Set(g.World, e, uint16(g.rng.pick(1000)))
	}
	for range g.spec.EntitySteps {
		i := g.rng.pick(len(g.Entities))
		g.Note(g.Server.SetNetworked(g.Entities[i], g.grid.stepEntity(i)))
	}
	for range g.spec.PlayerSteps {
		p := g.rng.pick(len(g.Players))
		g.grid.stepPlayer(p, g.Players[p])
	}
	for range g.spec.Churn {
		g.World.Delete(g.Entities[g.spawned%len(g.Entities)])
		g.spawn()
	}
	if g.spec.Rejoin {
		for _, p := range g.Players {
			g.Server.RemovePlayer(p)
		}
		// A write outdates the cached full state, even one that keeps the value.
		Position.Mut(g.World, g.Entities[0])
		Health.Mut(g.World, g.Entities[0])
		g.join()
	}
	if g.twist.Write != nil {
		g.twist.Write()
	}
}

// Replace makes player p leave, and a new one join in its place.
func (g *Game) Replace(p int) {
	g.Server.RemovePlayer(g.Players[p])
	g.seat(p)
}

// Collect makes every player's buffers and returns their bytes per player. It
// passes those of player 0 to first, which must not retain them.
func (g *Game) Collect(first func(buf []byte)) float64 {
	total := 0
	watched := g.Players[0]
	deliver := func(p filter.Player, buf []byte) bool {
		total += len(buf)
		if p == watched {
			first(buf)
		}
		return true
	}
	if g.spec.GetFull {
		for _, p := range g.Players {
			buf, err := g.Server.GetFull(p)
			g.Note(err)
			deliver(p, buf)
		}
	}
	g.Server.CollectUpdates()(deliver)
	if g.spec.Position != nil {
		g.Server.CollectUnreliable()(deliver)
	}
	return float64(total) / float64(len(g.Players))
}

func (g *Game) join() {
	for p := range g.Players {
		g.seat(p)
	}
}

func (g *Game) seat(p int) {
	g.Players[p] = g.Server.AddPlayer()
	g.Note(g.Server.MarkPlayerReady(g.Players[p]))
}

func (g *Game) spawn() {
	i := g.spawned
	e := g.World.Spawn()
	slot := i % len(g.Entities)
	g.spawned++
	g.Entities[slot] = e
	Position.Set(g.World, e, Vec3{X: float32(i % 1000), Z: float32(i / 1000)})
	Health.Set(g.World, e, 100)

	var viewers filter.Input
	if g.grid != nil {
		viewers = g.grid.watchersOf(slot)
	}
	g.Note(g.Server.SetNetworked(e, viewers))
	if g.spec.PrivateHealth {
		g.Note(g.Server.SetReliable(e, Health, g.Players[slot%len(g.Players)]))
	}
}
