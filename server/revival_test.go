package server_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

func TestARevivedEntityHasItsMarksButNotWhatWasStopped(t *testing.T) {
	r := inmemory.New(t, schema.Share(x), schema.Share(y), schema.Share(flag), schema.Share(likes))
	a, e := r.Join(), spawn(r, x, 1)
	y.Add(r.World, e)
	flag.Add(r.World, e)
	likes.Add(r.World, e, e)
	r.Must(errors.Join(r.SetUnreliable(e, x, nil), r.SetReliable(e, y, nil), r.SetOnce(e, flag, nil), r.SetRelation(e, likes, nil)))
	r.Tick()
	require.True(t, inmemory.Holds(a, e, y))
	r.StopReliable(e, y)
	r.StopNetworked(e)
	r.Tick()
	require.Zero(t, a.World.Len())
	require.Len(t, slices.Collect(r.World.IDs(e)), 4, "the server's entity is untouched")

	r.Must(r.SetNetworked(e, nil))
	r.Tick()
	require.EqualValues(t, 1, inmemory.Get(a, e, x))
	require.True(t, inmemory.Holds(a, e, flag) && paired(a, likes, e, e))
	require.False(t, inmemory.Holds(a, e, y))
}

func TestRemovingAModesMarkerStopsItsComponentUntilItIsSetAgain(t *testing.T) {
	for _, marker := range []func(ecs.ID) ecs.Component[filter.Input]{server.Reliable, server.Unreliable, server.Once} {
		r := inmemory.New(t, schema.Share(x))
		a, e := r.Join(), spawn(r, x, 1)
		for range 2 {
			marker(x).Set(r.World, e, nil)
			r.Tick()
			require.True(t, inmemory.Holds(a, e, x))
			marker(x).Remove(r.World, e)
			r.Tick()
			require.False(t, inmemory.Holds(a, e, x))
		}
	}
}
