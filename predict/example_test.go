package predict_test

import (
	"fmt"
	"log"
	"math"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

type Vec struct{ X, Y float64 }

type Controls struct {
	Run  float64
	Aim  Vec
	Fire bool
}

type ShotID struct {
	By   filter.Player
	Tick uint64
}

var (
	Position = ecs.NewComponent[Vec]("position")
	Shot     = ecs.NewComponent[ShotID]("shot")
	Runner   = facet.NewKind("runner", Position)
	Move     = predict.NewInput[Controls]("move")
	Schema   = schema.Must(schema.Share(Position, schema.Acked), schema.Share(Shot), Runner.Entry(), Move.Entry())
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// offline returns a game whose player has a runner.
func offline() *facet.Net {
	game, err := facet.New(Schema, facet.Config{})
	check(err)
	game.OnJoin(func(p *facet.Player) { Runner.Spawn(game, p) })
	return game
}

func play(game *facet.Net, ticks int) {
	for range ticks {
		check(game.Update(time.Second / 60))
	}
}

func ExampleNewInput() {
	throttle := predict.NewInput[float64]("throttle", predict.Serdes(serdes.Quantized[float64](0.25)))
	game, err := facet.New(schema.Must(throttle.Entry()), facet.Config{})
	check(err)
	defer game.Close()
	check(throttle.Set(game, 0.7))
	for range 30 {
		check(game.Update(time.Second / 60))
	}
	fmt.Println(throttle.Get(game, game.Me().ID))
	// Output: 0.75 true
}

func ExampleInput_Drive() {
	game := offline()
	defer game.Close()

	rig := predict.Rig{For: Runner.Tag(), State: []ecs.ID{Position}}
	check(Move.Drive(game, rig, func(s predict.Step[Controls]) {
		run := max(-1, min(s.Input.Run, 1)) // a player can send any finite number
		Position.Mut(s.World, s.Entity).X += 6 * run * s.Dt.Seconds()
	}))
	drawn, err := predict.Smooth(game, Position)
	check(err)
	play(game, 60)

	check(Move.Set(game, Controls{Run: 1}))
	check(game.Update(time.Second / 60))
	for e := range Runner.Tag().All(game.View()) {
		at, _ := drawn.Get(e)
		fmt.Println("drawn moving:", at.X > 0)
	}
	for _, at := range Position.All(game.World()) {
		fmt.Println("moving on the server:", at.X > 0)
	}
	// Output:
	// drawn moving: true
	// moving on the server: false
}

func ExampleInput_Get() {
	game := offline()
	defer game.Close()
	check(Move.Set(game, Controls{Fire: true}))
	play(game, 10)

	in, arrived := Move.Get(game, game.Me().ID)
	fmt.Println(in.Fire, arrived)
	// Output: true true
}

func ExampleSmooth() {
	type Pose struct {
		At     Vec
		Turn   [4]float32
		Sprite float32
	}
	Body := ecs.NewComponent[Pose]("body")
	game, err := facet.New(schema.Must(schema.Share(Body, schema.Acked)), facet.Config{})
	check(err)
	defer game.Close()

	bodies, err := predict.Smooth(game, Body, predict.Quaternion("Turn"), predict.Discrete("Sprite"))
	check(err)

	door := game.World().Spawn()
	check(game.Server().SetNetworked(door, filter.All))
	game.OnTick(func(time.Duration) {
		now := float64(game.Tick())
		Body.Set(game.World(), door, Pose{At: Vec{X: now}, Turn: [4]float32{3: 1}, Sprite: float32(now)})
	})
	play(game, 60)
	for e := range Body.All(game.View()) {
		pose, _ := bodies.Get(e)
		fmt.Println("at the view tick:", math.Abs(pose.At.X-game.ViewTick()) < 1e-6, "sprite:", pose.Sprite)
	}
	// Output: at the view tick: true sprite: 51
}

func ExampleTeleport() {
	game := offline()
	defer game.Close()
	drawn, err := predict.Smooth(game, Position)
	check(err)
	e := Runner.Spawn(game, nil)
	play(game, 30)

	Position.Set(game.World(), e, Vec{X: 100})
	predict.Teleport(game, e)

	seen, _ := game.ViewEntity(game.Ref(game.World(), e))
	at := Vec{}
	for at.X == 0 {
		play(game, 1)
		at, _ = drawn.Get(seen)
	}
	fmt.Println(at)
	// Output: {100 0}
}

func ExampleNewSpawns() {
	game := offline()
	defer game.Close()

	rig := predict.Rig{For: Runner.Tag(), State: []ecs.ID{Position}}
	shots, err := predict.NewSpawns(game, Shot, time.Second)
	check(err)
	check(Move.Drive(game, rig, func(s predict.Step[Controls]) {
		if !s.Input.Fire {
			return
		}
		if e, made := shots.Spawn(s.World, s.Owner, ShotID{s.Owner, s.Tick}); made {
			Position.Set(s.World, e, s.Input.Aim)
		}
	}))
	play(game, 60)

	check(Move.Set(game, Controls{Fire: true}))
	play(game, 1)
	check(Move.Set(game, Controls{}))
	for range 2 {
		fmt.Println("the player has", count(Shot, game.View()), "and the server", count(Shot, game.World()))
		play(game, 120)
	}
	// Output:
	// the player has 1 and the server 0
	// the player has 1 and the server 1
}

func ExampleRewind() {
	game := offline()
	defer game.Close()
	drawn, err := predict.Smooth(game, Position)
	check(err)
	target := Runner.Spawn(game, nil)
	game.OnTick(func(time.Duration) { Position.Mut(game.World(), target).X++ })

	past, err := predict.Rewind(game, Position, time.Second/2)
	check(err)
	game.OnTick(func(time.Duration) {
		for _, p := range game.Players() {
			in, _ := Move.Get(game, p.ID())
			at, visible := past.SeenBy(p.ID(), target)
			if in.Fire && visible && math.Hypot(at.X-in.Aim.X, at.Y-in.Aim.Y) < 0.5 {
				fmt.Println("hit")
			}
		}
	})
	play(game, 60)

	seen, _ := game.ViewEntity(game.Ref(game.World(), target))
	aim, _ := drawn.Get(seen)
	check(Move.Set(game, Controls{Aim: aim, Fire: true}))
	play(game, 1)
	check(Move.Set(game, Controls{}))
	play(game, 10)
	// Output: hit
}

func ExampleSimulates() {
	game := offline()
	defer game.Close()
	check(Move.Drive(game, predict.Rig{For: Runner.Tag(), State: []ecs.ID{Position}}, func(predict.Step[Controls]) {}))
	other := Runner.Spawn(game, nil)
	play(game, 10)

	seen, _ := game.ViewEntity(game.Ref(game.World(), other))
	fmt.Println(predict.Simulates(game, game.World(), other), predict.Simulates(game, game.View(), seen))
	// Output: true false
}
