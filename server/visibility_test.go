package server_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

func TestAComponentShowsOnlyInsideItsEntity(t *testing.T) {
	r := inmemory.New(t, schema.Share(x), schema.Share(y))
	a := r.Join()
	b := r.Join()
	c := r.Join()
	e := r.Spawn(filter.Only(a.ID, b.ID))
	x.Set(r.World, e, 1)
	y.Set(r.World, e, 2)
	r.Must(r.SetReliable(e, x, filter.Only(b.ID, c.ID)))
	x.Set(r.World, r.World.Spawn(), 3)
	r.Tick()
	require.False(t, inmemory.Holds(a, e, x))
	require.EqualValues(t, 1, inmemory.Get(b, e, x))
	require.False(t, inmemory.Holds(b, e, y), "it has neither a mark nor a rule")
	require.Equal(t, 1, b.World.Len())
	require.Zero(t, c.World.Len())
}

func TestHideThenShowLeavesOneEntityThatKeepsUpdating(t *testing.T) {
	for _, collectBetween := range []bool{false, true} {
		r := inmemory.New(t, shared(schema.Reliable, x)...)
		a, e := r.Join(), spawn(r, x, 1)
		r.Tick()
		r.Must(r.SetNetworked(e, filter.Only()))
		var hide []byte
		if collectBetween {
			r.Collect()
			hide = a.Frame
		}
		x.Set(r.World, e, 2)
		r.Must(r.SetNetworked(e, nil))
		r.Collect()
		a.Receive(hide, a.Frame)
		require.Equal(t, 1, a.World.Len())
		require.EqualValues(t, 2, inmemory.Get(a, e, x))
		x.Set(r.World, e, 3)
		r.Tick()
		require.EqualValues(t, 3, inmemory.Get(a, e, x))
	}
}

func TestAnEntityStaysUntilItLeavesTheLastSharedGroup(t *testing.T) {
	r := inmemory.New(t)
	a := r.Join()
	r.Must(r.SetGroup(1, a.ID))
	r.Must(r.SetGroup(2, a.ID))
	e := r.Spawn(filter.AnyOf(filter.Group(1), filter.Group(2)))
	r.Tick()
	r.Must(r.SetNetworked(e, filter.Group(2)))
	r.Tick()
	require.True(t, a.Has(e))
	require.Empty(t, a.Frame)
	r.Must(r.SetNetworked(e, filter.Only()))
	r.Tick()
	require.False(t, a.Has(e))
}

func TestAGrantSendsTheCurrentValueOnTheStream(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, x)...)
		a := r.Join()
		e := spawn(r, x, 1)
		allowed := r.Filter()
		r.Must(r.SetFilter(e, x, allowed))
		r.Tick()
		x.Set(r.World, e, 2)
		r.Tick()
		require.False(t, inmemory.Holds(a, e, x))
		allowed.Add(a.ID)
		r.Collect()
		a.Receive(a.Frame)
		require.EqualValues(t, 2, inmemory.Get(a, e, x))
		allowed.Clear()
		r.Tick()
		require.False(t, inmemory.Holds(a, e, x))
	})
}

func TestEachPlayersVerdictIsItsOwnAfterSlotsAreReused(t *testing.T) {
	r := inmemory.New(t)
	even := r.Spawn(r.FilterPredicator(func(p filter.Player) bool { return p%2 == 0 }))
	odd := r.Spawn(filter.Func(func(p filter.Player) bool { return p%2 == 1 }))
	present := []*inmemory.Player{r.Join(), r.Join(), r.Join()}
	first := r.Spawn(present[0].ID)
	for range 70 {
		r.Tick()
		for _, p := range present {
			require.Equal(t, p.ID%2 == 0, p.Has(even))
			require.Equal(t, p.ID%2 == 1, p.Has(odd))
			require.Equal(t, p.ID == 1, p.Has(first))
		}
		r.RemovePlayer(present[0].ID)
		present = append(present[1:], r.Join())
	}
}

func TestDifferentSetsOfPlayersNeverShareAnAudience(t *testing.T) {
	r := inmemory.New(t)
	for range 64 {
		r.Join()
	}
	viewers := map[ecs.Entity][]filter.Player{}
	for _, set := range [][]filter.Player{{1, 11, 41}, {10, 41, 42}, {1, 16}, {8, 33}} {
		viewers[r.Spawn(filter.Only(set...))] = set
	}
	r.Tick()
	for e, set := range viewers {
		for id := filter.Player(1); id <= 64; id++ {
			require.Equal(t, slices.Contains(set, id), r.Player(id).Has(e))
		}
	}
}

func TestANewFilterSpawnsAndDespawns(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, x, flag)...)
	a, b := r.Join(), r.Join()
	e := r.Spawn(a.ID)
	x.Set(r.World, e, 1)
	flag.Add(r.World, e)
	r.Tick()
	r.Must(r.SetNetworked(e, b.ID))
	r.Tick()
	require.Zero(t, a.World.Len())
	require.EqualValues(t, 1, inmemory.Get(b, e, x))
	require.True(t, inmemory.Holds(b, e, flag))
}

func TestDerivedFiltersFollowTheirSources(t *testing.T) {
	r := inmemory.New(t)
	a, b := r.Join(), r.Join()
	red, dead := r.Filter(a.ID, filter.Only(b.ID)), r.Filter()
	living := r.Spawn(red.Exclude(dead))
	rest := r.Spawn(r.Everyone().Exclude(red))
	dead.Add(b.ID)
	late := r.Join()
	r.Tick()
	require.Equal(t, []bool{true, false, false}, []bool{a.Has(living), b.Has(living), late.Has(living)})
	require.Equal(t, []bool{false, false, true}, []bool{a.Has(rest), b.Has(rest), late.Has(rest)})
}

func TestAPredicateIsAskedAgainAtEachCollect(t *testing.T) {
	r := inmemory.New(t)
	a, open := r.Join(), false
	e := r.Spawn(r.FilterPredicator(func(filter.Player) bool { return open }))
	for _, open = range []bool{false, true, false} {
		r.Tick()
		require.Equal(t, open, a.Has(e))
	}
}

func TestAnAliasMeansWhoeverHoldsIt(t *testing.T) {
	r := inmemory.New(t)
	a, b := r.Join(), r.Join()
	e := r.Spawn(filter.Alias("king"))
	seen := func() []bool { r.Tick(); return []bool{a.Has(e), b.Has(e)} }
	require.Equal(t, []bool{false, false}, seen())
	r.Must(r.AddPlayerAlias(a.ID, "king"))
	require.Equal(t, []bool{true, false}, seen())
	r.Must(r.AddPlayerAlias(b.ID, "king"))
	require.Equal(t, []bool{false, true}, seen())
	r.RemovePlayerAlias("king")
	require.Equal(t, []bool{false, false}, seen())

	r.Must(r.AddPlayerAlias(a.ID, "king"))
	r.RemovePlayer(a.ID)
	heir := r.Join()
	r.Tick()
	require.False(t, heir.Has(e))
}

func TestAGroupIsNobodyUntilItIsSet(t *testing.T) {
	r := inmemory.New(t)
	a, e := r.Join(), r.Spawn(filter.Group("red"))
	for _, members := range []filter.Input{nil, a.ID, nil} {
		r.Must(r.SetGroup("red", members))
		r.Tick()
		require.Equal(t, members != nil, a.Has(e))
	}
}

func TestABadFilterIsAnErrorAndShowsItsItemToNobody(t *testing.T) {
	foreign := inmemory.New(t).Everyone()
	for name, bad := range map[string]filter.Input{
		"nil node": (*filter.Node)(nil), "nil source": (*filter.Source)(nil), "nil func": filter.Func(nil),
		"another server's": foreign, "empty AllOf": filter.AllOf(), "negated": filter.Not(foreign),
		"nil operand": filter.AnyOf(filter.All, nil),
	} {
		t.Run(name, func(t *testing.T) {
			r := inmemory.New(t, shared(schema.Reliable, x)...)
			a := r.Join()
			e := spawn(r, x, 1)
			f := r.Spawn(nil)
			r.Tick()
			require.ErrorIs(t, r.SetReliable(e, x, bad), filter.ErrBad)
			require.ErrorIs(t, r.SetNetworked(f, bad), filter.ErrBad)
			r.Tick()
			require.False(t, inmemory.Holds(a, e, x))
			require.False(t, a.Has(f))
		})
	}
}

func TestStrictFiltersRefuseNil(t *testing.T) {
	r := inmemory.Configured(t, server.Config{StrictFilters: true})
	a := r.Join()
	e := r.World.Spawn()
	f := r.Spawn(filter.All)
	require.ErrorIs(t, r.SetNetworked(e, nil), filter.ErrBad)
	r.Tick()
	require.False(t, a.Has(e))
	require.True(t, a.Has(f))
}

func TestSeesAndResolveAnswerForThePresent(t *testing.T) {
	r := inmemory.New(t)
	a, b := r.Add(), r.Join()
	e, private := r.Spawn(a.ID), r.World.Spawn()
	require.True(t, r.Sees(a.ID, e), "before any collect, and not ready")
	require.False(t, r.Sees(a.ID, private))
	found, ok := r.Resolve(a.ID, r.Ref(e))
	require.True(t, ok)
	require.Equal(t, e, found)
	_, ok = r.Resolve(b.ID, r.Ref(e))
	require.False(t, ok)

	ref := r.Ref(private)
	found, _ = r.Entity(ref)
	require.Equal(t, private, found)
	r.World.Delete(private)
	everyones := r.Spawn(nil)
	_, ok = r.Entity(ref)
	require.False(t, ok, "its index was reused")
	r.RemovePlayer(b.ID)
	require.False(t, r.Sees(b.ID, everyones))
}

func TestACallGivenABadGroupFailsAndThenFollowsIt(t *testing.T) {
	for name, spoil := range map[string]func(*inmemory.Game) error{
		"refused members": func(r *inmemory.Game) error { return r.SetGroup("red", filter.Owner) },
		"a failed source": func(r *inmemory.Game) error {
			team := r.Filter()
			r.Must(r.SetGroup("red", team))
			return team.Set(nil)
		},
	} {
		r := inmemory.New(t, schema.Share(x))
		p := r.Join()
		open := r.Spawn(nil)
		secret := r.World.Spawn()
		x.Add(r.World, open)
		require.ErrorIs(t, spoil(r), filter.ErrBad, name)
		others := filter.Not(filter.Group("red"))
		for _, err := range []error{
			r.SetNetworked(secret, others), r.SetReliable(open, x, others), r.SetPriorityFor(open, others, 2),
			r.SetGroup("others", others), r.SetOwnerGroup(p.ID, others), r.Everyone().Filter(others).Err(),
		} {
			require.ErrorIs(t, err, filter.ErrBad, name)
		}
		sees := func() []bool {
			r.Tick()
			mine, _ := p.GetClientEntity(r.Ref(open))
			return []bool{p.Has(secret), x.Has(p.World, mine)}
		}
		require.Equal(t, []bool{false, false}, sees(), name)
		r.Must(r.SetGroup("red", nil))
		require.Equal(t, []bool{true, true}, sees(), name)
		r.Must(r.SetNetworked(secret, filter.Group("others")))
		require.Equal(t, []bool{true, true}, sees(), name)
	}
}
