package main

import (
	"errors"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

const (
	width, height = 26, 7 // of the map, in cells
	sight         = 5     // cells each way
	units         = 4     // one for each bot; even ones are red, and odd ones blue
	players       = units + 1
)

type cell struct{ X, Y int8 }

func (c cell) onMap() bool { return c.X >= 0 && c.X < width && c.Y >= 0 && c.Y < height }

func (c cell) xy() (x, y float64) { return float64(c.X), float64(c.Y) }

// Both ends share the components and the schema.
var (
	Unit     = ecs.NewComponent[uint8]("unit")
	Position = ecs.NewComponent[cell]("position")
	Waypoint = ecs.NewComponent[cell]("waypoint")
	Fuel     = ecs.NewComponent[uint16]("fuel")

	Schema = schema.Must(
		schema.Share(Unit, schema.Once),
		schema.Share(Position, schema.Unreliable),
		schema.Share(Waypoint, schema.Reliable, schema.To(filter.OwnerGroup)), // the team's secret
		schema.Share(Fuel, schema.Reliable, schema.To(filter.Owner)),          // the owner's secret
	)
)

// game is the server's world and the filters over it.
type game struct {
	world      *ecs.World
	srv        *server.Server
	fog        *interest.Grid
	teams      [2]*filter.Source
	spectators *filter.Source
	units      []ecs.Entity
}

func newGame() (*game, error) {
	world := ecs.NewWorld()
	srv := server.New(world, Schema, server.Config{})
	teams := [2]*filter.Source{srv.Filter(), srv.Filter()}
	spectators := srv.Filter()
	fog, err := interest.New2D(srv, world, Position, cell.xy, interest.Config{
		CellSize: 1,
		Rules:    []interest.Rule{interest.Always(spectators)},
	})
	return &game{world: world, srv: srv, fog: fog, teams: teams, spectators: spectators}, err
}

// seat gives p a unit or, when all are taken, makes p a spectator.
func (g *game) seat(p filter.Player) error {
	n := len(g.units)
	if n == units {
		g.spectators.Add(p)
		return nil
	}
	team := g.teams[n%2]
	x := int8(n % 2 * (width - 1))
	y := int8(2 * n)
	team.Add(p)
	e := g.world.Spawn()
	g.units = append(g.units, e)
	Unit.Set(g.world, e, uint8(n))
	Position.Set(g.world, e, cell{x, y})
	Waypoint.Set(g.world, e, cell{width - 1 - x, y})
	Fuel.Set(g.world, e, 500)
	_, err := g.fog.Follow(team, interest.Box{X: sight, Y: sight}, e) // the team sees what the unit does
	return errors.Join(err, g.fog.Add(e), g.srv.SetOwner(e, p), g.srv.SetOwnerGroup(p, team))
}

// order sends the unit in a seat to a cell. It ignores what a player may not ask for.
func (g *game) order(seat int, msg []byte) {
	if seat < units && len(msg) == 2 {
		if to := (cell{int8(msg[0]), int8(msg[1])}); to.onMap() {
			ecs.SetIfChanged(g.world, g.units[seat], Waypoint, to)
		}
	}
}

// step moves each unit one cell, and then works out the fog.
func (g *game) step() {
	for e, row := range ecs.Query3(g.world, Position, Waypoint, Fuel) {
		if at, to, fuel := row.A, row.B, row.C; at != to && fuel > 0 {
			Position.Set(g.world, e, cell{toward(at.X, to.X), toward(at.Y, to.Y)})
			Fuel.Set(g.world, e, fuel-1)
		}
	}
	g.fog.Update()
}

func toward(from, to int8) int8 { return from + max(-1, min(1, to-from)) }
