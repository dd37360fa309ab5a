//go:build !js

package main

import (
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

type vec struct{ X, Y float32 }

type wallet struct{ Level, Gold uint32 }

// Maker is embedded, so msgpack inlines it.
type Maker struct{ Guild string }

// goods has one of each thing that msgpack encodes.
type goods struct {
	Maker
	Title  string `msgpack:"t"`
	Note   string `msgpack:",omitempty"`
	Counts map[string]int
	Spots  []vec
	Made   time.Time
	Owner  *wallet
	Scrap  int `msgpack:"-"`
}

type controls struct{ Run int32 }

// order is what the client asks the server to do.
type order uint8

const (
	stir     order = iota // change the world for some ticks
	flood                 // change more in one tick than a stream takes without a pause
	handOver              // make the player the owner of the gift
	quiz                  // ask the player a question
	redirect
	kick
)

const (
	finishLine  = 20 // where a hero's run is announced
	largestDial = 10 // the server lowers a write to this
	ticket      = "a ticket for the arena"
	farewell    = "the game is over"
	refusal     = "no such order"
)

var (
	label    = ecs.NewComponent[string]("label") // names an entity in both worlds
	cargo    = ecs.NewComponent[goods]("cargo")
	wind     = ecs.NewComponent[vec]("wind")
	drift    = ecs.NewComponent[vec]("drift")
	purse    = ecs.NewComponent[wallet]("purse")
	dial     = ecs.NewComponent[int32]("dial")
	distance = ecs.NewComponent[int32]("distance")
	terrain  = ecs.NewComponent[[]byte]("terrain")
	sealed   = ecs.NewTag("sealed") // the entity is hidden from everyone
	lit      = ecs.NewTag("lit")
	guards   = pairs.NewRelation[uint16]("guards")
	hero     = facet.NewKind("hero", label, purse, distance)

	move    = predict.NewInput[controls]("move")
	echo    = facet.NewMessage[string]("echo", facet.BothWays, facet.MaxSize(256<<10))
	ping    = facet.NewMessage[uint32]("ping", facet.BothWays, facet.Unreliable())
	news    = facet.NewMessage[string]("news", facet.ToClients)
	command = facet.NewRequest[order, bool]("command", facet.ToServer, facet.ReplyTimeout(patience))
	double  = facet.NewRequest[int, int]("double", facet.ToClients, facet.ReplyTimeout(patience))
	// survey asks what the player should see, and is answered once the world is at rest.
	survey = facet.NewRequest[struct{}, string]("survey", facet.ToServer, facet.ReplyTimeout(patience))

	gameSchema = schema.Must(
		schema.Share(label, schema.Once),
		schema.Share(cargo, schema.Reliable, schema.Delta),
		schema.Share(wind, schema.Unreliable),
		schema.Share(drift, schema.Acked, schema.Delta, schema.Serdes(serdes.Quantized[vec](0.25))),
		schema.Share(purse, schema.Reliable, schema.Field("Gold", schema.To(filter.Owner))),
		schema.Share(dial, schema.Reliable, schema.OwnerWritable),
		schema.Share(distance, schema.Acked),
		schema.Share(terrain, schema.Reliable),
		schema.Share(sealed, schema.Reliable),
		schema.Share(lit, schema.Reliable),
		schema.Share(guards, schema.Reliable),
		hero.Entry(), move.Entry(), echo.Entry(), ping.Entry(), news.Entry(),
		command.Entry(), double.Entry(), survey.Entry(),
	)
)

// driveHeroes moves each hero by its owner's input, in either role.
func driveHeroes(n *facet.Net) {
	rig := predict.Rig{For: hero.Tag(), State: []ecs.ID{distance}}
	check(move.Drive(n, rig, func(s predict.Step[controls]) {
		if s.Input.Run != 0 {
			*distance.Mut(s.World, s.Entity) += s.Input.Run
		}
	}))
}
