package server_test

import (
	"errors"
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

func ExampleServer_SetSendInterval() {
	height, stamina := ecs.NewComponent[float32]("height"), ecs.NewComponent[float32]("stamina")
	world := ecs.NewWorld()
	srv := server.New(world, schema.Must(schema.Share(height, schema.Unreliable), schema.Share(stamina, schema.Acked)), server.Config{})
	alice, cloud, wolf := srv.AddPlayer(), world.Spawn(), world.Spawn()
	height.Set(world, cloud, 900)
	near := srv.Filter()
	fmt.Println(errors.Join(srv.SetNetworked(cloud, nil), srv.MarkPlayerReady(alice)))

	err := errors.Join(
		srv.SetSendInterval(cloud, 10),                    // one entity
		srv.SetComponentSendInterval(stamina, 2),          // one component, on every entity
		srv.SetSendIntervalFor(wolf, filter.Not(near), 4), // one entity, for some players
	)

	datagrams := 0
	for range 30 {
		for range srv.CollectUpdates() {
		}
		for range srv.CollectUnreliable() {
			datagrams++
		}
	}
	fmt.Println(datagrams, err)
	// Output:
	// <nil>
	// 3 <nil>
}
