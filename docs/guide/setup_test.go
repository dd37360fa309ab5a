// Package guide_test compiles and runs the snippets of the guide.
package guide_test

import (
	"log"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

type Vec2 struct{ X, Y float32 }

var (
	Name     = ecs.NewComponent[string]("name")
	Position = ecs.NewComponent[Vec2]("position")
	Health   = ecs.NewComponent[uint16]("health")
	Ammo     = ecs.NewComponent[uint8]("ammo")
	Aims     = pairs.NewRelation[float32]("aims")

	Schema = schema.Must(
		schema.Share(Name, schema.Once),
		schema.Share(Position, schema.Unreliable),
		schema.Share(Health), // no mode: only where a call marks it
		schema.Share(Ammo, schema.Reliable, schema.To(filter.Owner)),
		schema.Share(Aims, schema.Reliable),
		schema.Share(pairs.ChildOf, schema.Reliable),
	)
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// start returns a server and the client of its one ready player. tick carries updates across.
func start() (world *ecs.World, srv *server.Server, alice filter.Player, view *ecs.World, cl *client.Client, tick func()) {
	world, view = ecs.NewWorld(), ecs.NewWorld()
	srv, cl = server.New(world, Schema, server.Config{}), client.New(view, Schema, client.Config{})
	alice = srv.AddPlayer()
	check(srv.MarkPlayerReady(alice))
	return world, srv, alice, view, cl, func() {
		for _, buf := range srv.CollectUpdates() {
			check(cl.Apply(buf))
		}
	}
}
