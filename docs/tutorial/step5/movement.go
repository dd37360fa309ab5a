package main

import (
	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
)

var Move = predict.NewInput[Direction]("move")

// steer sets this player's input, for every tick until the next call.
func steer(game *facet.Net, heading Direction) {
	_ = Move.Set(game, heading) // if it fails, the last input stays
}

// setupMovement makes walkers move. It returns a function that says where to draw one.
func setupMovement(game *facet.Net) locator {
	moves := predict.Rig{For: Walker.Tag(), State: []ecs.ID{Position}}
	check(Move.Drive(game, moves, func(s predict.Step[Direction]) {
		at, _ := Position.Get(s.World, s.Entity)
		ecs.SetIfChanged(s.World, s.Entity, Position, walk(at, s.Input, s.Dt.Seconds()))
	}))

	drawn, err := predict.Smooth(game, Position)
	check(err)
	return drawn.Get
}
