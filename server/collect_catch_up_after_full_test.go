package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
)

func TestHidingAndShowingAValueSendsNothingToAPlayerWhoTookItInFull(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Reliable))
	a, e := r.Add(), spawn(r, x, 1)
	a.Receive(r.Full(a))
	r.StopNetworked(e)
	r.Tick()
	r.Must(r.SetNetworked(e, nil))
	r.Must(r.MarkPlayerReady(a.ID))
	r.Tick()
	require.Empty(t, a.Frame)
	require.EqualValues(t, 1, inmemory.Get(a, e, x))
}

func TestAChangeOfModeByWayOfAStopReachesAPlayerWhoTookTheValueInFull(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Reliable))
	a, e := r.Add(), spawn(r, x, 1)
	a.Receive(r.Full(a))
	r.StopReliable(e, x)
	r.Tick()
	r.Must(r.SetOnce(e, x, nil))
	r.Tick()
	x.Set(r.World, e, 2)
	r.Must(r.MarkPlayerReady(a.ID))
	r.Tick()
	require.EqualValues(t, 2, inmemory.Get(a, e, x))
}
