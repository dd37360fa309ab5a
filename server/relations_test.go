package server_test

import (
	"errors"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
)

// paired reports whether p holds the pair, and both of its ends.
func paired[T any](p *inmemory.Player, r pairs.Relation[T], e, target ecs.Entity) bool {
	return p.Has(e) && p.Has(target) && r.Has(p.World, p.Copy(e), p.Copy(target))
}

func TestAPairShowsOnlyWhileItsTargetDoes(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, likes)...)
		a := r.Join()
		e := r.Spawn(nil)
		target := r.World.Spawn()
		for v := range int32(2) {
			likes.Set(r.World, e, target, v)
			r.Tick()
			require.Empty(t, maps.Collect(likes.Targets(a.World, a.Copy(e))))
			r.Must(r.SetNetworked(target, nil))
			r.Tick()
			require.Equal(t, map[ecs.Entity]int32{a.Copy(target): v}, maps.Collect(likes.Targets(a.World, a.Copy(e))))
			r.StopNetworked(target)
		}
	})
}

func TestAPairsMarkBeatsItsRelations(t *testing.T) {
	r := inmemory.New(t, schema.Share(likes))
	a := r.Join()
	b := r.Join()
	e := r.Spawn(nil)
	f := r.Spawn(nil)
	g := r.Spawn(nil)
	likes.Add(r.World, e, f)
	likes.Add(r.World, e, g)
	seen := func() []bool {
		r.Tick()
		return []bool{paired(a, likes, e, f), paired(a, likes, e, g), paired(b, likes, e, f), paired(b, likes, e, g)}
	}
	r.Must(r.SetPair(e, likes.To(g), b.ID))
	r.Must(r.SetRelation(e, likes, a.ID))
	require.Equal(t, []bool{true, false, false, true}, seen())
	r.StopPair(e, likes.To(f))
	require.Equal(t, []bool{false, false, false, true}, seen())
	r.Reset(e, likes.To(f))
	require.Equal(t, []bool{true, false, false, true}, seen())
	r.StopRelation(e, likes)
	require.Equal(t, []bool{false, false, false, true}, seen())

	r.World.Delete(g)
	g = r.Spawn(nil)
	likes.Add(r.World, e, g)
	require.Equal(t, []bool{false, false, false, false}, seen(), "the mark ended with its target")
}

func TestAnUnreliablePairsValueTravelsInDatagrams(t *testing.T) {
	r := inmemory.New(t, schema.Share(likes))
	a := r.Join()
	e := r.Spawn(nil)
	f := r.Spawn(nil)
	likes.Set(r.World, e, f, 1)
	r.Must(r.SetUnreliablePair(e, likes.To(f), nil))
	r.Tick()
	likes.Set(r.World, e, f, 2)
	r.Tick()
	require.Empty(t, a.Frame)
	v, _ := likes.Get(a.World, a.Copy(e), a.Copy(f))
	require.EqualValues(t, 2, v)
	late := a.Datagrams
	r.StopUnreliablePair(e, likes.To(f))
	r.Tick()
	a.Receive(late...)
	require.False(t, paired(a, likes, e, f))
}

func TestAComponentPairTakesItsOwnMarkThenItsRelations(t *testing.T) {
	pair := likes.For(flag)
	r := inmemory.New(t, schema.Share(pair, schema.Reliable, schema.To(filter.NotOwner)), schema.Share(likes, schema.To(filter.Group("in"))))
	a := r.Join()
	b := r.Join()
	owner := r.Join()
	outsider := r.Join()
	e := spawn(r, pair, 1)
	r.Must(errors.Join(r.SetOwner(e, owner.ID), r.SetGroup("in", filter.Except(outsider.ID))))
	seen := func() []bool {
		r.Tick()
		require.False(t, inmemory.Holds(owner, e, pair) || inmemory.Holds(outsider, e, pair), "both ceilings apply")
		return []bool{inmemory.Holds(a, e, pair), inmemory.Holds(b, e, pair)}
	}
	require.Equal(t, []bool{true, true}, seen())
	r.Must(r.SetRelation(e, likes, a.ID))
	require.Equal(t, []bool{true, false}, seen())
	r.Must(r.SetPair(e, pair, filter.Except(a.ID)))
	require.Equal(t, []bool{false, true}, seen())
}

func TestAChildShowsToWhoeverSeesItsParent(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, childOf)...)
	a, b := r.Join(), r.Join()
	child := r.Spawn(filter.Parent)
	ofA := r.Spawn(a.ID)
	ofB := r.Spawn(b.ID)
	r.Tick()
	require.False(t, a.Has(child) || b.Has(child))
	childOf.Add(r.World, child, ofA)
	require.True(t, r.Sees(a.ID, child))
	r.Tick()
	require.True(t, paired(a, childOf, child, ofA))
	childOf.Add(r.World, child, ofB)
	r.Tick()
	require.False(t, a.Has(child))
	require.True(t, paired(b, childOf, child, ofB))
}

func TestAParentAndChildCanSwapInOneTick(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, childOf)...)
	a := r.Join()
	e := r.Spawn(nil)
	f := r.Spawn(nil)
	childOf.Add(r.World, e, f)
	r.Tick()
	childOf.Remove(r.World, e, f)
	childOf.Add(r.World, f, e)
	r.Tick()
	require.True(t, paired(a, childOf, f, e))
	require.False(t, paired(a, childOf, e, f))
}

func TestCircularReferencesAreWholeBeforeAnyHookRuns(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, likes)...)
	e, f := r.Spawn(nil), r.Spawn(nil)
	likes.Add(r.World, e, f)
	likes.Add(r.World, f, e)
	a := r.Join()
	var whole []bool
	a.OnAdded(func(ecs.Entity) { whole = append(whole, paired(a, likes, e, f) && paired(a, likes, f, e)) })
	r.Tick()
	require.Equal(t, []bool{true, true}, whole)
}
