package interest_test

import (
	"fmt"
	"math"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

type Vec struct{ X, Y, Z float64 }

var Position = ecs.NewComponent[Vec]("position")

func ground(p Vec) (x, y float64) { return p.X, p.Y }

func xyz(p Vec) (x, y, z float64) { return p.X, p.Y, p.Z }

func newServer() (*server.Server, *ecs.World) {
	world := ecs.NewWorld()
	return server.New(world, schema.Must(schema.Share(Position, schema.Reliable)), server.Config{}), world
}

func spawn(world *ecs.World, at Vec) ecs.Entity {
	e := world.Spawn()
	Position.Set(world, e, at)
	return e
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	srv, world := newServer()
	player := srv.AddPlayer()
	hero, wolf := spawn(world, Vec{}), spawn(world, Vec{X: -200})

	grid, err := interest.New2D(srv, world, Position,
		func(p Vec) (x, y float64) { return p.X, p.Y },
		interest.Config{CellSize: 25, Hysteresis: 2})
	check(err)
	check(grid.Add(hero)) // in place of srv.SetNetworked
	check(grid.Add(wolf))
	_, err = grid.Follow(player, interest.Radius(50), hero)
	check(err)

	grid.Update() // before each collect
	fmt.Println(srv.Sees(player, wolf))

	Position.Mut(world, wolf).X = -40
	grid.Update()
	fmt.Println(srv.Sees(player, wolf))
	// Output:
	// false
	// true
}

func ExampleGrid_Watch() {
	srv, world := newServer()
	grid, err := interest.New2D(srv, world, Position, ground, interest.Config{CellSize: 10})
	check(err)
	raider, recruit := spawn(world, Vec{X: 310}), srv.AddPlayer()
	check(grid.Add(raider))

	team := srv.Filter()
	tower, err := grid.Watch(team, interest.Box{X: 20, Y: 20}, interest.Point{X: 300})
	check(err)
	grid.Update()
	team.Add(recruit) // who sees from the tower at once
	fmt.Println(srv.Sees(recruit, raider))

	tower.Close()
	grid.Update()
	fmt.Println(srv.Sees(recruit, raider))
	// Output:
	// true
	// false
}

func ExampleViewpoint_SetShape() {
	srv, world := newServer()
	grid, err := interest.New3D(srv, world, Position, xyz, interest.Config{CellSize: 50})
	check(err)
	pilot, ship, comet := srv.AddPlayer(), spawn(world, Vec{}), spawn(world, Vec{Z: -300})
	check(grid.Add(comet))

	lens := interest.Frustum{Forward: interest.Point{Z: 1}, Horizontal: math.Pi / 2, Vertical: math.Pi / 3, Far: 500}
	camera, err := grid.Follow(pilot, lens, ship)
	check(err)
	grid.Update()
	fmt.Println(srv.Sees(pilot, comet))

	lens.Forward = interest.Point{Z: -1}
	check(camera.SetShape(lens))
	grid.Update()
	fmt.Println(srv.Sees(pilot, comet))
	// Output:
	// false
	// true
}

func ExampleRule() {
	srv, world := newServer()
	owner, guard := srv.AddPlayer(), srv.AddPlayer()
	room, detectors := srv.Filter(owner, guard), srv.Filter()
	spy, beacon := spawn(world, Vec{}), spawn(world, Vec{X: 9000})
	check(srv.SetOwner(spy, owner))

	grid, err := interest.New2D(srv, world, Position, ground, interest.Config{
		CellSize: 10,
		Rules:    []interest.Rule{interest.Always(filter.Owner), interest.Only(room)},
	})
	check(err)
	check(grid.Add(spy, interest.Only(detectors)))       // stealth
	check(grid.Add(beacon, interest.Always(filter.All))) // relevant at any distance

	_, err = grid.Watch(guard, interest.Radius(30), interest.Point{})
	check(err)
	grid.Update()
	fmt.Println(srv.Sees(owner, spy), srv.Sees(guard, spy), srv.Sees(guard, beacon))
	detectors.Add(guard)
	fmt.Println(srv.Sees(guard, spy))
	// Output:
	// true false true
	// true
}

func ExampleConfig_far() {
	srv, world := newServer()
	wolf := spawn(world, Vec{X: 80})

	grid, err := interest.New2D(srv, world, Position, ground,
		interest.Config{CellSize: 25, Hysteresis: 2, Far: 25})
	check(err)
	check(grid.Add(wolf))
	grid.Update()
}
