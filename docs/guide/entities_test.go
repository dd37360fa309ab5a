package guide_test

import (
	"fmt"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/pairs"
)

func Example_relations() {
	world, srv, _, view, cl, tick := start()

	turret, spy := world.Spawn(), world.Spawn()
	Aims.Set(world, turret, spy, 0.8)
	check(srv.SetNetworked(turret, nil))
	tick()
	seen, _ := cl.GetClientEntity(srv.Ref(turret))
	fmt.Println(view.Has(seen, Aims)) // the spy is hidden, so the pair is too

	check(srv.SetNetworked(spy, nil))
	tick()
	fmt.Println(view.Has(seen, Aims))
	// Output:
	// false
	// true
}

func Example_children() {
	world, srv, alice, _, _, _ := start()

	chest, key := world.Spawn(), world.Spawn()
	pairs.ChildOf.Add(world, key, chest)
	check(srv.SetNetworked(key, filter.Parent))
	check(srv.SetNetworked(chest, alice))
	fmt.Println(srv.Sees(alice, key))
	// Output: true
}

func Example_refs() {
	world, srv, alice, view, cl, tick := start()
	door := world.Spawn()
	check(srv.SetNetworked(door, nil))
	tick()

	for clicked := range view.Entities() {
		ref, _ := cl.GetServerEntity(clicked) // the client sends this
		target, ok := srv.Resolve(alice, ref) // and the server checks it
		fmt.Println(target == door, ok)
	}
	// Output: true true
}

func Example_global() {
	world, srv, _, view, cl, tick := start()

	const weatherID = 0
	weather := world.Spawn()
	Name.Set(world, weather, "rain")
	check(srv.SetGlobal(weather, weatherID))
	check(srv.SetNetworked(weather, nil))

	sky := view.Spawn()
	cl.HandleGlobal(func(id int) (ecs.Entity, bool) { return sky, id == weatherID })
	tick()
	fmt.Println(Name.Get(view, sky))
	// Output: rain true
}

func Example_customBy() {
	world, srv, _, view, cl, tick := start()

	gate := world.Spawn()
	Name.Set(world, gate, "north gate")
	check(srv.SetCustom(gate, globalid.By(Name)))
	check(srv.SetNetworked(gate, nil))

	level := map[string]ecs.Entity{"north gate": view.Spawn()}
	client.HandleCustom(cl, Name, func(name string) (ecs.Entity, bool) { return level[name], true })
	tick()
	fmt.Println(view.Len())
	// Output: 1
}

func Example_customResolver() {
	world, srv, _, view, cl, tick := start()
	tile := world.Spawn()
	Position.Set(world, tile, Vec2{3, 4})
	check(srv.SetNetworked(tile, nil))

	grid := map[Vec2]ecs.Entity{{3, 4}: view.Spawn()}
	byPlace := globalid.NewCustomID("place", func(ctx *globalid.Context) (ecs.Entity, bool) {
		at, ok := globalid.Value(ctx, Position)
		return grid[at], ok
	})
	check(srv.RegisterCustomID(byPlace))
	check(cl.RegisterCustomID(byPlace))
	check(srv.SetCustom(tile, byPlace))
	tick()
	fmt.Println(Position.Get(view, grid[Vec2{3, 4}]))
	// Output: {3 4} true
}

func Example_hooks() {
	world, srv, _, _, cl, tick := start()

	client.OnChanged(cl, Name, func(_ ecs.Entity, name string) { fmt.Println("here is an", name) })
	cl.OnGone(func(_ ecs.Entity, destroyed bool) { fmt.Println("destroyed:", destroyed) })

	e := world.Spawn()
	Name.Set(world, e, "orc")
	check(srv.SetNetworked(e, nil))
	tick()
	srv.StopNetworked(e)
	tick()
	// Output:
	// here is an orc
	// destroyed: false
}

func Example_overrides() {
	world, srv, _, view, cl, tick := start()

	goal := ecs.NewComponent[Vec2]("goal") // the client's own, to move towards smoothly
	client.OverrideChanged(cl, Position, func(e ecs.Entity, at Vec2) { goal.Set(view, e, at) })

	e := world.Spawn()
	Position.Set(world, e, Vec2{1, 2})
	check(srv.SetNetworked(e, nil))
	tick()
	for e, at := range goal.All(view) {
		fmt.Println(at, Position.Has(view, e))
	}
	// Output: {1 2} false
}
