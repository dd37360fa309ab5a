package globalid_test

import (
	"fmt"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

var (
	Door   = ecs.NewComponent[string]("door")
	Open   = ecs.NewTag("open")
	Schema = schema.Must(
		schema.Share(Door, schema.Once),
		schema.Share(Open, schema.Reliable),
		schema.Share(pairs.ChildOf, schema.Reliable),
	)
)

// check stands for the game's own handling of errors.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// join sends c everything.
func join(srv *server.Server, c *client.Client) {
	full, err := srv.GetFull(srv.AddPlayer())
	check(err)
	check(c.ApplyFull(full))
}

func ExampleRef() {
	world, view := ecs.NewWorld(), ecs.NewWorld()
	srv, c := server.New(world, Schema, server.Config{}), client.New(view, Schema, client.Config{})
	e := world.Spawn()
	check(srv.SetNetworked(e, nil))
	join(srv, c)

	local, _ := c.GetClientEntity(srv.Ref(e))
	ref, _ := c.GetServerEntity(local) // what a message to the server would carry
	found, _ := srv.Entity(ref)
	fmt.Println(found == e)
	// Output: true
}

func ExampleBy() {
	world, view := ecs.NewWorld(), ecs.NewWorld()
	srv, c := server.New(world, Schema, server.Config{}), client.New(view, Schema, client.Config{})
	e := world.Spawn()
	Door.Set(world, e, "cellar")
	Open.Add(world, e)
	check(srv.SetNetworked(e, nil))
	check(srv.SetCustom(e, globalid.By(Door)))

	doors := map[string]ecs.Entity{"cellar": view.Spawn()} // from the client's copy of the level
	client.HandleCustom(c, Door, func(name string) (ecs.Entity, bool) { return doors[name], true })
	join(srv, c)
	fmt.Println(view.Len(), Open.Has(view, doors["cellar"]))
	// Output: 1 true
}

func ExampleNewCustomID() {
	world, view := ecs.NewWorld(), ecs.NewWorld()
	srv, c := server.New(world, Schema, server.Config{}), client.New(view, Schema, client.Config{})

	// Every house has a front door, so a door is known by its house and its name.
	type key struct {
		house ecs.Entity
		name  string
	}
	doors := map[key]ecs.Entity{}
	byHouse := globalid.NewCustomID("door of a house", func(ctx *globalid.Context) (ecs.Entity, bool) {
		name, _ := globalid.Value(ctx, Door)
		for _, parent := range ctx.Targets(pairs.ChildOf) {
			if house, err := ctx.Entity(parent); err == nil {
				return doors[key{house, name}], true
			}
		}
		return 0, true
	})
	check(srv.RegisterCustomID(byHouse))
	check(c.RegisterCustomID(byHouse))

	house, door := world.Spawn(), world.Spawn()
	Door.Set(world, door, "front")
	pairs.ChildOf.Add(world, door, house)
	check(srv.SetNetworked(house, nil))
	check(srv.SetNetworked(door, filter.Parent))
	check(srv.SetCustom(door, byHouse))

	myHouse, myDoor := view.Spawn(), view.Spawn()
	doors[key{myHouse, "front"}] = myDoor
	check(c.RegisterEntity(myHouse, srv.Ref(house)))
	join(srv, c)
	fmt.Println(Door.Get(view, myDoor))
	// Output: front true
}
