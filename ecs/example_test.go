package ecs_test

import (
	"fmt"

	"github.com/facet/facet/ecs"
)

func ExampleComponent() {
	health := ecs.NewComponent[uint16]("health")
	world := ecs.NewWorld()
	e := world.Spawn()
	health.Set(world, e, 100)
	*health.Mut(world, e) -= 30
	fmt.Println(health.Get(world, e))
	// Output: 70 true
}

func ExampleQuery2() {
	position, speed := ecs.NewComponent[float32]("position"), ecs.NewComponent[float32]("speed")
	frozen := ecs.NewTag("frozen")
	world := ecs.NewWorld()
	e := world.Spawn()
	position.Set(world, e, 1)
	speed.Set(world, e, 0.5)

	for e, row := range ecs.Query2(world, position, speed, ecs.Without(frozen)) {
		position.Set(world, e, row.A+row.B)
	}
	fmt.Println(position.Get(world, e))
	// Output: 1.5 true
}

func ExampleComponent_OnRemove() {
	name := ecs.NewComponent[string]("name")
	world := ecs.NewWorld()
	name.OnRemove(world, func(_ ecs.Entity, v string) { fmt.Println("goodbye,", v) })
	e := world.Spawn()
	name.Set(world, e, "Alice")
	world.Delete(e)
	// Output: goodbye, Alice
}

func ExampleComponent_Track() {
	score := ecs.NewComponent[int32]("score")
	world := ecs.NewWorld()
	tracker := score.Track(world)
	defer tracker.Close()
	e := world.Spawn()
	score.Set(world, e, 1)
	score.Set(world, e, 2)
	for e := range tracker.Changed() {
		fmt.Println(score.Get(world, e))
	}
	// Output: 2 true
}
