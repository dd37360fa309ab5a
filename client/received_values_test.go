package client_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// BenchmarkKeepingReceivedValues shows what a Net's client pays so that a deleted copy can return.
func BenchmarkKeepingReceivedValues(b *testing.B) {
	benchmarkKeeping(b, "packed", [3]float32{1, 2, 3})
	benchmarkKeeping(b, "string", "twelve bytes")
}

func benchmarkKeeping[T any](b *testing.B, name string, v T) {
	const entities = 10_000
	component := ecs.NewComponent[T](name)
	shared := schema.Must(schema.Share(component, schema.Reliable))
	for _, kept := range []bool{false, true} {
		b.Run(fmt.Sprint(name, "/kept=", kept), func(b *testing.B) {
			world := ecs.NewWorld()
			srv, cl := server.New(world, shared, server.Config{}), client.New(ecs.NewWorld(), shared, client.Config{})
			access.Of[*access.Client](cl).ReturnDeleted = kept
			require.NoError(b, srv.MarkPlayerReady(srv.AddPlayer()))
			for range entities {
				require.NoError(b, srv.SetNetworked(world.Spawn(), nil))
			}
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				for e := range world.Entities() {
					component.Set(world, e, v)
				}
				for _, frame := range srv.CollectUpdates() {
					b.StartTimer()
					require.NoError(b, cl.Apply(frame))
				}
			}
		})
	}
}
