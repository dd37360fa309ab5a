package server_test

import (
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// At this size quadratic work takes minutes, and so fails by the suite's timeout.
const many = 100_000

// shallow makes recursion over many entities overflow the stack.
func shallow(t *testing.T) {
	old := debug.SetMaxStack(1 << 20)
	t.Cleanup(func() { debug.SetMaxStack(old) })
}

func TestALongChainOfChildrenReplicatesHidesAndDies(t *testing.T) {
	shallow(t)
	for name, rootFirst := range map[string]bool{"root first": true, "leaf first": false} {
		t.Run(name, func(t *testing.T) {
			r := inmemory.Configured(t, server.Config{}, shared(schema.Reliable, childOf)...)
			a, chain := r.Join(), make([]ecs.Entity, many)
			for i := range chain {
				chain[i] = r.Spawn(filter.Parent)
			}
			if !rootFirst {
				slices.Reverse(chain)
			}
			for i, e := range chain[1:] {
				childOf.Add(r.World, e, chain[i])
			}
			for _, f := range []filter.Input{filter.All, filter.Only(), a.ID} {
				r.Must(r.SetNetworked(chain[0], f))
				r.Tick()
				sees := r.Sees(a.ID, chain[0])
				require.Equal(t, sees, r.Sees(a.ID, chain[many-1]))
				require.Equal(t, sees, paired(a, childOf, chain[many-1], chain[many-2]))
				require.Equal(t, sees, a.World.Len() > 0)
			}
			a.Receive(r.Full(a))
			require.Equal(t, many, a.World.Len())
			r.World.Delete(chain[0])
			r.Tick()
			require.Zero(t, r.World.Len()+a.World.Len())
		})
	}
}

func TestALongCycleReplicatesAndDies(t *testing.T) {
	shallow(t)
	r := inmemory.Configured(t, server.Config{}, shared(schema.Reliable, likes)...)
	a, ring := r.Join(), crowd(r, flag, many)
	for i, e := range ring {
		likes.Add(r.World, e, ring[(i+1)%many])
	}
	r.Tick()
	require.True(t, paired(a, likes, ring[many-1], ring[0]))
	for _, e := range ring {
		r.World.Delete(e)
	}
	r.Tick()
	require.Zero(t, a.World.Len())
}

func TestOneEntityCanHaveVeryManyPairs(t *testing.T) {
	shallow(t)
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.Configured(t, server.Config{}, shared(mode, likes)...)
		a := r.Join()
		hub := r.Spawn(nil)
		spokes := crowd(r, flag, many)
		sum := func() (n int) {
			r.Tick()
			for _, v := range likes.Targets(a.World, a.Copy(hub)) {
				n += int(v)
			}
			return n
		}
		for v := 1; v <= 2; v++ {
			for _, e := range spokes {
				likes.Set(r.World, hub, e, int32(v))
			}
			require.Equal(t, v*many, sum())
		}
		for _, e := range spokes[:many/2] {
			r.StopNetworked(e)
		}
		require.Equal(t, many, sum())
		r.World.Delete(hub)
		r.Tick()
		require.Equal(t, many/2, a.World.Len())
	}, schema.Reliable, schema.Unreliable)
}
