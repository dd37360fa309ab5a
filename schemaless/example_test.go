package schemaless_test

import (
	"fmt"
	"log"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/schemaless"
	"github.com/facet/facet/server"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func ExampleNew() {
	type Purse struct{ Gold int32 }
	purse, world := ecs.NewComponent[Purse]("purse"), ecs.NewWorld()
	srv := server.New(world, schema.Must(schema.Share(purse, schema.Reliable)), server.Config{})
	check(srv.MarkPlayerReady(srv.AddPlayer()))
	e := world.Spawn()
	purse.Set(world, e, Purse{Gold: 7})
	check(srv.SetNetworked(e, nil))

	view, err := schemaless.New(srv.GenerateHandshake())
	check(err)
	for _, buf := range srv.CollectUpdates() {
		check(view.Apply(buf))
	}
	for _, c := range view.Changes() {
		fmt.Printf("%s %v %q %v\n", c.Op, c.Entity, c.Name, c.Data)
	}
	// Output:
	// spawn 0v1 "" <nil>
	// set 0v1 "purse" map[Gold:7]
}
