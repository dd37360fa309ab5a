package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
)

func TestJoiningWorksInAnyOrderAndSendsEachThingOnce(t *testing.T) {
	for _, order := range []string{"ready", "full ready", "ready full", "full tick ready", "tick full tick tick ready"} {
		t.Run(order, func(t *testing.T) {
			r := inmemory.New(t, shared(schema.Reliable, x, text)...)
			old := r.Join()
			spawn(r, text, "unchanged")
			r.Tick()
			a, heard := r.Add(), map[string]int{}
			client.OnChanged(a.Client, text, func(_ ecs.Entity, v string) { heard[v]++ })
			moving := spawn(r, x, 0)
			spawn(r, text, "new at the join")
			for step := range strings.FieldsSeq(order) {
				switch step {
				case "ready":
					r.Must(r.MarkPlayerReady(a.ID))
				case "full":
					r.Must(a.ApplyFull(r.Full(a)))
				case "tick":
					r.Tick()
					require.Empty(t, a.Bytes(), "it is not ready")
				}
				*x.Mut(r.World, moving)++
			}
			r.Tick()
			require.Equal(t, map[string]int{"unchanged": 1, "new at the join": 1}, heard)
			requireExact(t, r, a, x, []ecs.Entity{moving})
			requireExact(t, r, old, x, []ecs.Entity{moving})
			require.Equal(t, 3, old.World.Len())
			r.Tick()
			require.Empty(t, a.Bytes())
		})
	}
}

func TestNothingIsQueuedForAPlayerWhoIsNotReady(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, text)...)
	a := r.Add()
	e := spawn(r, text, "public")
	doomed := r.Spawn(nil)
	a.Receive(r.Full(a))
	text.Set(r.World, e, canary)
	r.World.Delete(doomed)
	r.Tick()
	r.StopReliable(e, text)
	require.False(t, r.IsPlayerReady(a.ID))
	r.Must(r.MarkPlayerReady(a.ID))
	require.True(t, r.IsPlayerReady(a.ID))
	r.Tick()
	require.NotContains(t, string(a.Bytes()), canary)
	require.False(t, inmemory.Holds(a, e, text) || a.Has(doomed))
}

func TestAFullStateReconcilesInPlace(t *testing.T) {
	for name, resume := range map[string]func(*inmemory.Game, *inmemory.Player){
		"GetFull": func(r *inmemory.Game, a *inmemory.Player) { a.Receive(r.Full(a)) },
		"a pause": func(r *inmemory.Game, a *inmemory.Player) {
			r.PausePlayer(a.ID)
			require.False(t, r.IsPlayerReady(a.ID))
			r.Must(r.MarkPlayerReady(a.ID))
			r.Tick()
		},
		"a reconnection": func(r *inmemory.Game, a *inmemory.Player) {
			r.RemovePlayer(a.ID)
			again := r.Join()
			r.Collect()
			a.Receive(again.Frame)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := inmemory.New(t, schema.Share(x, schema.Reliable), schema.Share(y, schema.Unreliable), schema.Share(likes, schema.Reliable))
			a := r.Join()
			e := spawn(r, x, 1)
			f := spawn(r, x, 2)
			y.Set(r.World, f, 1)
			likes.Add(r.World, f, f)
			r.Must(r.SetOwner(f, a.ID))
			r.Tick()
			kept, stale := a.Copy(f), a.Datagrams
			r.World.Delete(e)
			x.Remove(r.World, f)
			y.Set(r.World, f, 2)
			likes.Remove(r.World, f, f)
			r.Must(r.SetOwner(f, 0))
			r.Collect() // lost
			resume(r, a)
			a.Receive(stale...)
			require.Equal(t, []ecs.Entity{kept}, slices.Collect(a.World.Entities()))
			require.Equal(t, []ecs.ID{y}, slices.Collect(a.World.IDs(kept)))
			require.EqualValues(t, 2, inmemory.Get(a, f, y))
			require.False(t, a.Owns(kept))
		})
	}
}

func TestJoinersGetTheLatestValueInEveryMode(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, x)...)
		e := spawn(r, x, 0)
		for v := range int32(3) {
			x.Set(r.World, e, v)
			a := r.Add()
			a.Receive(r.Full(a))
			require.Equal(t, v, inmemory.Get(a, e, x))
		}
	})
}

func TestALargeFullStateArrivesWhole(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, x, text)...)
	es, long := crowd(r, x, 2000), strings.Repeat("long ", 100_000)
	text.Set(r.World, es[0], long)
	a := r.Join()
	full := r.Full(a)
	setAll(r, x, es, 1)
	r.Collect()
	a.Receive(full, a.Frame)
	requireExact(t, r, a, x, es)
	require.Equal(t, long, inmemory.Get(a, es[0], text))
}

func TestPlayerIDsAreNeverReused(t *testing.T) {
	r := inmemory.New(t)
	for want := filter.Player(1); want < 5; want++ {
		require.Equal(t, want, r.AddPlayer())
		r.RemovePlayer(want)
	}
}
