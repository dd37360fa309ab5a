package client_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

func TestADeletionCascadesOnlyIntoTheClientsOwnChildren(t *testing.T) {
	r, a, parent := game(t)
	other := r.Spawn(nil)
	childOf.Add(r.World, other, parent)
	r.Tick()
	ownChild, ownLoner := a.World.Spawn(), a.World.Spawn()
	childOf.Add(a.World, ownChild, a.Copy(parent))
	r.StopNetworked(parent)
	r.Tick()
	require.ElementsMatch(t, []ecs.Entity{a.Copy(other), ownLoner}, slices.Collect(a.World.Entities()))
}

func TestACascadeLeavesNoStaleMapping(t *testing.T) {
	r, a, parent := game(t)
	child := r.Spawn(nil)
	childOf.Add(r.World, child, parent)
	r.Tick()
	kept := a.Copy(child)
	a.OverrideDeleted(kept, func(ecs.Entity) {})
	r.StopNetworked(child)
	r.Tick()
	require.True(t, a.World.Alive(kept))
	r.World.Delete(parent)
	r.Tick()
	require.Zero(t, a.World.Len())
	require.False(t, a.Has(child))
	_, mapped := a.GetServerEntity(kept)
	require.False(t, mapped)
}

func TestWhatTheClientMadeItselfIsLeftAlone(t *testing.T) {
	r, a, e := game(t)
	own := a.World.Spawn()
	x.Set(a.World, own, 5)
	y.Set(a.World, a.Copy(e), 6)
	likes.Add(a.World, a.Copy(e), own)
	a.Receive(r.Full(a))
	require.EqualValues(t, 6, inmemory.Get(a, e, y))
	require.True(t, likes.Has(a.World, a.Copy(e), own))
	a.Reset()
	require.Equal(t, map[ecs.Entity]int32{own: 5}, maps.Collect(x.All(a.World)))
}

func TestADroppedEntityIsSkippedUntilItNextAppearsOrAFullState(t *testing.T) {
	r, a, e := game(t)
	for _, drop := range []func(ecs.Entity){a.UnregisterEntity, func(e ecs.Entity) { a.World.Delete(e) }} {
		for _, bringBack := range []func(){
			func() { a.Receive(r.Full(a)) },
			func() { r.StopNetworked(e); r.Tick(); r.Must(r.SetNetworked(e, nil)); r.Tick() },
		} {
			drop(a.Copy(e))
			before := describe(a.Client, a.World)
			*x.Mut(r.World, e)++
			r.Tick()
			require.Equal(t, before, describe(a.Client, a.World))
			bringBack()
			want, _ := x.Get(r.World, e)
			require.Equal(t, want, inmemory.Get(a, e, x))
		}
	}
}

func TestResetDeletesWithHooksAndForgetsTheSequence(t *testing.T) {
	r, a, e := game(t)
	first, d := a.Frame, listen(a)
	r.SetTick(9)
	x.Set(r.World, e, 2)
	r.Tick()
	require.EqualValues(t, 9, a.Tick())
	a.Reset()
	require.Equal(t, diary{"changed 2", "gone false"}, *d)
	require.Zero(t, a.World.Len())
	require.Zero(t, a.Tick())
	require.ErrorIs(t, a.ApplyUpdates(a.Frame), client.ErrBadBuffer)
	a.Receive(first)
	require.EqualValues(t, 1, inmemory.Get(a, e, x))
}

func TestANewEpochResetsTheClient(t *testing.T) {
	start := func(epoch uint32, tick uint64) (*inmemory.Game, *inmemory.Player, ecs.Entity) {
		r := inmemory.Configured(t, server.Config{Epoch: epoch}, schema.Share(x, schema.Unreliable))
		a, e := r.Join(), r.Spawn(nil)
		x.Set(r.World, e, int32(epoch))
		r.SetTick(tick)
		return r, a, e
	}
	r, a, e := start(1, 500)
	r.Tick()
	r.Tick()
	old, stale := a.Copy(e), a.Datagrams
	restarted, again, namesake := start(2, 7)
	a.Receive(restarted.Full(again))
	a.Receive(stale...)
	require.False(t, a.World.Alive(old))
	require.EqualValues(t, 2, inmemory.Get(a, namesake, x))
	require.EqualValues(t, 7, a.Tick())
}

func TestAClosedClientAppliesNothingAndLeavesItsWorld(t *testing.T) {
	r, a, e := game(t)
	a.Close()
	require.ErrorIs(t, a.Apply(r.Full(a)), client.ErrClosed)
	require.False(t, a.Has(e))
	require.Equal(t, 1, a.World.Len())
}
