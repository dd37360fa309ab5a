package main

import (
	"math"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
)

// Vec is a place, a velocity or a stick.
type Vec struct{ X, Y float64 }

func (v Vec) plus(u Vec) Vec      { return Vec{v.X + u.X, v.Y + u.Y} }
func (v Vec) times(k float64) Vec { return Vec{v.X * k, v.Y * k} }
func (v Vec) to(u Vec) Vec        { return Vec{u.X - v.X, u.Y - v.Y} }
func (v Vec) length() float64     { return math.Hypot(v.X, v.Y) }

// capped returns v, or its direction if it is longer than 1.
func (v Vec) capped() Vec { return v.times(1 / max(v.length(), 1)) }

// What the server and its clients agree on.
var (
	Position = ecs.NewComponent[Vec]("position")
	Velocity = ecs.NewComponent[Vec]("velocity")
	Held     = ecs.NewComponent[Vec]("held") // the stick that drives a runner, for the others to predict with
	Solid    = ecs.NewTag("solid")
	Runner   = facet.NewKind("runner", Position)
	Ball     = facet.NewKind("ball", Position, Velocity)
	Stick    = predict.NewInput[Vec]("stick")
	Schema   = schema.Must(
		schema.Share(Position, schema.Acked), schema.Share(Velocity, schema.Acked), schema.Share(Held, schema.Acked),
		schema.Share(Solid, schema.Reliable), Runner.Entry(), Ball.Entry(), Stick.Entry(),
	)
)

// drive is called in every role.
func drive(game *facet.Net) error {
	rig := predict.Rig{For: Solid, State: []ecs.ID{Position, Velocity}}
	return Stick.DriveGroup(game, rig, predict.Group[Vec]{Inputs: Held}, step)
}

// step moves the runners, and then the balls that they may have kicked.
func step(s predict.GroupStep[Vec]) {
	const runSpeed, kickSpeed, reach, friction = 6, 9, 1, 0.97
	for _, b := range s.Bodies {
		if Runner.Tag().Has(s.World, b.Entity) {
			at := Position.Mut(s.World, b.Entity)
			*at = at.plus(b.Input.capped().times(runSpeed * s.Dt.Seconds()))
		}
	}
	for _, ball := range s.Bodies {
		if !Ball.Tag().Has(s.World, ball.Entity) {
			continue
		}
		at, v := Position.Mut(s.World, ball.Entity), Velocity.Mut(s.World, ball.Entity)
		for _, other := range s.Bodies {
			foot, _ := Position.Get(s.World, other.Entity)
			if away := foot.to(*at); away.length() > 0 && away.length() < reach {
				*v = away.times(kickSpeed / away.length())
			}
		}
		*at = at.plus(v.times(s.Dt.Seconds()))
		*v = v.times(friction)
	}
}

// rules puts out a ball, and gives each player a runner.
func rules(game *facet.Net) {
	ball := Ball.Spawn(game, nil)
	Solid.Add(game.World(), ball)
	Position.Set(game.World(), ball, Vec{X: 8})
	game.OnJoin(func(p *facet.Player) { Solid.Add(game.World(), Runner.Spawn(game, p)) })
}
