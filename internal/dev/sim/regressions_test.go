package sim

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

func TestProbeIsSavedUpForUnderASmallBudget(t *testing.T) {
	type large [10]uint64
	acked := ecs.NewComponent[large]("acked")
	unreliable := ecs.NewComponent[uint8]("unreliable")
	shared := schema.Must(schema.Share(acked, schema.Acked), schema.Share(unreliable, schema.Unreliable))
	for name, rival := range map[string]bool{"alone": false, "beside an unreliable value": true} {
		t.Run(name, func(t *testing.T) {
			world, copies := ecs.NewWorld(), ecs.NewWorld()
			srv := server.New(world, shared, server.Config{MaxInFlight: 1})
			cl := client.New(copies, shared, client.Config{})
			p, e := srv.AddPlayer(), world.Spawn()
			require.NoError(t, srv.MarkPlayerReady(p))
			require.NoError(t, srv.SetNetworked(e, nil))
			acked.Add(world, e)
			if rival {
				unreliable.Add(world, e)
			}
			for _, buf := range srv.CollectUpdates() {
				require.NoError(t, cl.ApplyUpdates(buf))
			}

			acked.Set(world, e, large{1})
			for range srv.CollectUnreliable() { // lost, which leaves the player with probes only
			}
			srv.SetBudget(p, 30)
			for range 40 {
				for _, buf := range srv.CollectUnreliable() {
					require.NoError(t, cl.ApplyUnreliable(buf))
				}
			}

			local, _ := cl.GetClientEntity(srv.Ref(e))
			got, _ := acked.Get(copies, local)
			require.Equal(t, large{1}, got)
		})
	}
}

func TestValueAddedUnderABudgetTravelsWithItsSiblings(t *testing.T) {
	first := ecs.NewComponent[uint64]("first")
	second := ecs.NewComponent[uint64]("second")
	shared := schema.Must(schema.Share(first, schema.Unreliable), schema.Share(second, schema.Unreliable))
	world, copies := ecs.NewWorld(), ecs.NewWorld()
	srv := server.New(world, shared, server.Config{})
	cl := client.New(copies, shared, client.Config{})
	p := srv.AddPlayer()
	require.NoError(t, srv.MarkPlayerReady(p))
	srv.SetBudget(p, 40)
	var entities []ecs.Entity
	for range 8 {
		entities = append(entities, world.Spawn())
		require.NoError(t, srv.SetNetworked(entities[len(entities)-1], nil))
	}

	for tick := range uint64(12) {
		for _, e := range entities {
			first.Set(world, e, tick)
		}
		if tick == 1 { // it has just had its turn; adding both anew puts them level on the stream
			first.Remove(world, entities[0])
			first.Set(world, entities[0], tick)
		}
		if tick > 0 {
			second.Set(world, entities[0], tick)
		}
		for _, buf := range srv.CollectUpdates() {
			require.NoError(t, cl.ApplyUpdates(buf))
		}
		for _, buf := range srv.CollectUnreliable() {
			require.NoError(t, cl.ApplyUnreliable(buf))
			for e, want := range second.All(copies) {
				got, _ := first.Get(copies, e)
				require.Equal(t, want, got, "tick %d", tick)
			}
		}
	}
}
