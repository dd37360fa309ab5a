package main

import (
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
)

var (
	Move    = facet.NewMessage[Direction]("move", facet.ToServer)
	Heading = ecs.NewComponent[Direction]("heading") // not in the schema, so never sent
)

// steer tells the server where this player wants to go.
func steer(game *facet.Net, heading Direction) {
	_ = Move.Send(game, heading) // if it fails, the key press is lost
}

// setupMovement makes walkers move. It returns a function that says where to draw one.
func setupMovement(game *facet.Net) locator {
	world := game.World()
	Move.Handle(game, func(p *facet.Player, heading Direction) {
		Heading.Set(world, p.Data.(ecs.Entity), heading)
	})
	game.OnTick(func(dt time.Duration) {
		for e, heading := range Heading.All(world) {
			at, _ := Position.Get(world, e)
			ecs.SetIfChanged(world, e, Position, walk(at, heading, dt.Seconds()))
		}
	})
	return func(e ecs.Entity) (Vec, bool) { return Position.Get(game.View(), e) }
}
