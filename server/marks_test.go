package server_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

func TestAOnceValueIsSentAgainOnlyWhenForced(t *testing.T) {
	r := inmemory.New(t, schema.Share(x))
	a, e := r.Join(), spawn(r, x, 1)
	r.Must(r.SetOnce(e, x, nil))
	r.Tick()
	x.Set(r.World, e, 2)
	late := r.Join()
	r.Tick()
	require.Empty(t, a.Bytes())
	require.EqualValues(t, 2, inmemory.Get(late, e, x))
	r.ForceChange(e, x)
	r.Tick()
	require.EqualValues(t, 2, inmemory.Get(a, e, x))
}

func TestAMarkOverridesTheRuleAndSetFilterKeepsItsMode(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, x)...)
	a := r.Join()
	b := r.Join()
	e := spawn(r, x, 1)
	r.Must(r.SetUnreliable(e, x, nil))
	r.Must(r.SetFilter(e, x, a.ID))
	r.Tick()
	x.Set(r.World, e, 2)
	r.Tick()
	require.Empty(t, a.Frame)
	require.EqualValues(t, 2, inmemory.Get(a, e, x))
	require.False(t, inmemory.Holds(b, e, x))
}

func TestEveryStopStopsEveryModeUntilReset(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, x)...)
		a, e := r.Join(), spawn(r, x, 1)
		for _, stop := range []func(ecs.Entity, ecs.ID){r.StopReliable, r.StopUnreliable, r.StopOnce, r.StopAcked} {
			r.Tick()
			require.True(t, inmemory.Holds(a, e, x))
			stop(e, x)
			x.Remove(r.World, e)
			r.Tick()
			x.Set(r.World, e, 2)
			r.Tick()
			require.False(t, inmemory.Holds(a, e, x))
			r.Reset(e, x)
		}
	})
}

func TestAMarkMayComeFirstAndOutlastsItsComponent(t *testing.T) {
	r := inmemory.New(t, schema.Share(x))
	a := r.Join()
	b := r.Join()
	e := r.World.Spawn()
	r.Must(r.SetReliable(e, &x, a.ID))
	for v := range int32(2) {
		r.Tick()
		r.Must(r.SetNetworked(e, nil))
		x.Set(r.World, e, v)
		r.Tick()
		require.Equal(t, v, inmemory.Get(a, e, x))
		require.False(t, inmemory.Holds(b, e, x))
		x.Remove(r.World, e)
		r.StopNetworked(e)
	}
}

func TestAChangeOfModeLosesNoChange(t *testing.T) {
	setters := func(r *inmemory.Game) map[schema.Mode]func(ecs.Entity, ecs.ID, filter.Input) error {
		return map[schema.Mode]func(ecs.Entity, ecs.ID, filter.Input) error{
			schema.Reliable: r.SetReliable, schema.Unreliable: r.SetUnreliable, schema.Once: r.SetOnce, schema.Acked: r.SetAcked,
		}
	}
	inEachMode(t, func(t *testing.T, from schema.Mode) {
		inEachMode(t, func(t *testing.T, to schema.Mode) {
			r := inmemory.New(t, shared(from, x)...)
			a, e := r.Join(), spawn(r, x, 1)
			r.Tick()
			x.Set(r.World, e, 2)
			r.Collect()
			a.Receive(a.Frame)
			r.Must(setters(r)[to](e, x, nil))
			r.Collect()
			a.Receive(a.Frame)
			require.EqualValues(t, 2, inmemory.Get(a, e, x))
		}, slices.DeleteFunc([]schema.Mode{schema.Reliable, schema.Unreliable, schema.Once, schema.Acked},
			func(m schema.Mode) bool { return m == from })...)
	})
}

func TestMisuseWrapsASentinelAndNamesItsSubject(t *testing.T) {
	r := inmemory.New(t, schema.Share(x), schema.Share(flag), schema.Share(likes))
	e, dead := r.Spawn(nil), r.Spawn(nil)
	r.World.Delete(dead)
	r.Must(r.SetGlobal(r.Spawn(nil), 245))
	for _, c := range []struct {
		err, want error
		names     string
	}{
		{r.SetReliable(dead, x, nil), server.ErrNotAlive, dead.String() + ", x"},
		{r.SetNetworked(dead, nil), server.ErrNotAlive, dead.String()},
		{r.SetPair(e, likes.To(dead), nil), server.ErrNotAlive, "likes"},
		{r.SetReliable(e, text, nil), schema.ErrNotShared, e.String() + ", text"},
		{r.SetReliable(e, nil, nil), schema.ErrNotShared, e.String()},
		{r.SetCustom(e, globalid.By(text)), schema.ErrNotShared, "text"},
		{r.SetCustom(e, globalid.NewCustomID("stray", nil)), schema.ErrNotShared, "stray"},
		{r.SetReliable(e, likes, nil), server.ErrWrongKind, "likes"},
		{r.SetRelation(e, x, nil), server.ErrWrongKind, e.String() + ", x"},
		{r.SetPair(e, likes, nil), server.ErrWrongKind, "likes"},
		{r.SetUnreliable(e, flag, nil), server.ErrWrongKind, "flag"},
		{r.SetFilter(e, x, nil), server.ErrNoMode, e.String() + ", x"},
		{r.SetGlobal(e, 246), server.ErrOutOfRange, "246"},
		{r.SetGlobal(e, -1), server.ErrOutOfRange, "-1"},
		{r.SetGlobal(e, 245), server.ErrIDTaken, "245"},
		{r.SetOwner(e, 77), filter.ErrUnknownPlayer, "77"},
		{r.MarkPlayerReady(77), filter.ErrUnknownPlayer, "77"},
		{r.AddPlayerAlias(77, "king"), filter.ErrUnknownPlayer, "77"},
		{r.ApplyUpstream(77, nil), filter.ErrUnknownPlayer, "77"},
	} {
		require.ErrorIs(t, c.err, c.want)
		require.ErrorContains(t, c.err, c.names)
	}
}

func TestMarkerComponentsMakeTheCalls(t *testing.T) {
	for _, marker := range []func(ecs.ID) ecs.Component[filter.Input]{server.Reliable, server.Unreliable, server.Once} {
		r := inmemory.New(t, schema.Share(x), schema.Share(likes))
		a := r.Join()
		b := r.Join()
		w := r.World
		e := r.World.Spawn()
		x.Set(w, e, 1)
		likes.Add(w, e, e)
		server.Networked.Set(w, e, nil)
		marker(x).Set(w, e, a.ID)
		server.Relation(likes).Set(w, e, nil)
		r.Tick()
		require.True(t, inmemory.Holds(a, e, x) && likes.Has(a.World, a.Copy(e), a.Copy(e)))
		require.False(t, inmemory.Holds(b, e, x))

		*marker(x).Mut(w, e) = b.ID
		server.Relation(likes).Remove(w, e)
		r.Tick()
		require.False(t, inmemory.Holds(a, e, x) || likes.Has(a.World, a.Copy(e), a.Copy(e)))
		require.True(t, inmemory.Holds(b, e, x))

		server.Networked.Remove(w, e)
		r.Tick()
		require.False(t, a.Has(e))
	}
}

func TestMarkerErrorsAreReportedAndTheCallsAddNoMarkers(t *testing.T) {
	r := inmemory.New(t, schema.Share(x))
	e := r.Spawn(nil)
	r.Must(r.SetReliable(e, x, nil))
	require.Empty(t, slices.Collect(r.World.IDs(e)))
	server.Reliable(text).Set(r.World, e, nil)
	require.ErrorContains(t, r.Reported(schema.ErrNotShared), "text")

	server.Custom.Set(r.World, e, globalid.By(x))
	custom := globalid.NewCustomID("other", nil)
	r.Must(r.RegisterCustomID(custom))
	require.ErrorIs(t, r.SetCustom(e, custom), server.ErrIDTaken)
	server.Custom.Remove(r.World, e)
	r.Must(r.SetCustom(e, custom))
}

func TestANewServerFindsWhatTheWorldAlreadyHas(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, x)...)
	e := r.World.Spawn()
	x.Set(r.World, e, 1)
	server.Networked.Set(r.World, e, nil)
	r.Close()
	r.Server = server.New(r.World, r.Schema, server.Config{})
	a := r.Join()
	r.Tick()
	require.EqualValues(t, 1, inmemory.Get(a, e, x))
}

func TestAClosedServerSendsNothingAndLeavesItsWorld(t *testing.T) {
	r := inmemory.New(t, shared(schema.Unreliable, x)...)
	a, e := r.Join(), spawn(r, x, 1)
	r.Tick()
	r.Close()
	require.True(t, x.Set(r.World, e, 2))
	r.Tick()
	require.Empty(t, a.Bytes())
	require.ErrorIs(t, r.SetNetworked(e, nil), server.ErrClosed)
	_, err := r.GetFull(a.ID)
	require.ErrorIs(t, err, server.ErrClosed)
}

func TestAuditReportsUnmarkedWritesAndSpoilsBuffers(t *testing.T) {
	list := ecs.NewComponent[[]int32]("list")
	r := inmemory.New(t, shared(schema.Reliable, list)...)
	a, e := r.Join(), spawn(r, list, []int32{1})
	kept := maps.Collect(r.CollectUpdates())
	require.ErrorIs(t, a.Apply(kept[a.ID]), client.ErrBadBuffer)
	aliased, _ := list.Get(r.World, e)
	aliased[0] = 2
	r.Collect()
	require.ErrorContains(t, r.Reported(server.ErrUnmarkedWrite), "list")
}

func TestAValueThatFailsToEncodeCostsOnlyItself(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, schema.Share(x, mode, schema.Serdes(counting(new(int)))), schema.Share(y, mode))
		a := r.Join()
		bad := spawn(r, x, -1)
		good := spawn(r, x, 1)
		y.Set(r.World, bad, 2)
		r.Tick()
		err := r.Reported(server.ErrBadValue)
		require.ErrorIs(t, err, errNegative)
		require.ErrorContains(t, err, bad.String())
		require.False(t, inmemory.Holds(a, bad, x))
		require.EqualValues(t, 2, inmemory.Get(a, bad, y))
		require.EqualValues(t, 1, inmemory.Get(a, good, x))
		x.Set(r.World, bad, 3)
		r.Tick()
		require.EqualValues(t, 3, inmemory.Get(a, bad, x))
	})
}

func TestACallBeatsAnEarlierWriteToAMarkerThroughMut(t *testing.T) {
	r := inmemory.New(t, schema.Share(x))
	p := r.Join()
	hidden := r.World.Spawn()
	shown := spawn(r, x, 1)
	revived := r.World.Spawn()
	server.Networked.Set(r.World, hidden, filter.Only())
	server.Networked.Set(r.World, revived, filter.Only())
	server.Reliable(x).Set(r.World, shown, filter.Only())

	*server.Networked.Mut(r.World, hidden) = filter.All
	r.StopNetworked(hidden)
	*server.Reliable(x).Mut(r.World, shown) = filter.All
	r.Must(r.SetFilter(shown, x, filter.Only()))
	server.Networked.Mut(r.World, revived)
	r.StopNetworked(revived)
	*server.Networked.Mut(r.World, revived) = filter.All
	require.False(t, r.Sees(p.ID, hidden))

	r.Tick()
	require.False(t, p.Has(hidden))
	require.False(t, inmemory.Holds(p, shown, x))
	require.True(t, p.Has(revived))
}

func TestSetRelationCoversAComponentPairThatIsSharedOnItsOwn(t *testing.T) {
	pair := likes.For(x)
	r := inmemory.New(t, schema.Share(pair))
	in := r.Join()
	out := r.Join()
	e := spawn(r, pair, 7)
	r.Must(r.SetRelation(e, likes, in.ID))
	r.ForceChange(e, likes)
	require.ErrorIs(t, r.SetPair(e, likes.To(e), nil), schema.ErrNotShared)
	r.Tick()
	require.EqualValues(t, 7, inmemory.Get(in, e, pair))
	require.False(t, inmemory.Holds(out, e, pair))

	r.World.Delete(e)
	heir := spawn(r, pair, 8)
	r.Tick()
	require.False(t, inmemory.Holds(in, heir, pair))
}
