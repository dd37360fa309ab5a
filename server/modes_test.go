package server_test

import (
	"errors"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

func TestLaterWritesFollowASwitchBetweenReliableAndOnce(t *testing.T) {
	r := inmemory.New(t, schema.Share(x))
	a, e := r.Join(), spawn(r, x, 0)
	for _, once := range []bool{false, true, false} {
		set := r.SetReliable
		if once {
			set = r.SetOnce
		}
		r.Must(set(e, x, nil))
		r.Tick()
		before := inmemory.Get(a, e, x)
		*x.Mut(r.World, e)++
		r.Tick()
		require.Equal(t, once, inmemory.Get(a, e, x) == before)
	}
}

func TestForceChangePutsNoUnreliableValuePairOrRelationOnTheStream(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Unreliable), schema.Share(likes, schema.Reliable))
	a, e := r.Join(), spawn(r, x, 1)
	likes.Set(r.World, e, e, 1)
	r.Tick()
	for _, id := range []ecs.ID{x, likes, likes.To(e)} {
		r.ForceChange(e, id)
		r.Tick()
		require.Empty(t, a.Frame, id.Name())
	}
}

func TestAPairWithNoValueCannotBeUnreliable(t *testing.T) {
	knows := pairs.NewRelation[struct{}]("knows")
	r := inmemory.New(t, schema.Share(knows), schema.Share(knows.For(flag)))
	e := r.Spawn(nil)
	for _, pair := range []ecs.ID{knows.To(e), knows.For(flag)} {
		err := r.SetUnreliablePair(e, pair, nil)
		require.ErrorIs(t, err, server.ErrWrongKind)
		require.ErrorContains(t, err, "knows")
	}
}

func TestAMarkedRelationFollowsTargetsThatComeAndGo(t *testing.T) {
	r := inmemory.New(t, schema.Share(likes))
	a := r.Join()
	e := r.Spawn(nil)
	f := r.Spawn(nil)
	g := r.Spawn(nil)
	r.Must(r.SetRelation(e, likes, nil))
	held := func() map[ecs.Entity]int32 { r.Tick(); return maps.Collect(likes.Targets(a.World, a.Copy(e))) }
	require.Empty(t, held())
	likes.Set(r.World, e, f, 1)
	require.Equal(t, map[ecs.Entity]int32{a.Copy(f): 1}, held())
	likes.Remove(r.World, e, f)
	likes.Set(r.World, e, g, 2)
	require.Equal(t, map[ecs.Entity]int32{a.Copy(g): 2}, held())
}

func TestAPairCarriesTheValueOfItsRelationOrOfItsTarget(t *testing.T) {
	best := pairs.NewRelation[struct{}]("best")
	ofTarget, ofRelation := pairs.Of(best, x), likes.For(flag)
	for _, unreliable := range []bool{false, true} {
		r := inmemory.New(t, schema.Share(ofTarget), schema.Share(ofRelation))
		a := r.Join()
		e := r.Spawn(nil)
		set := r.SetPair
		if unreliable {
			set = r.SetUnreliablePair
		}
		r.Must(errors.Join(set(e, ofTarget, nil), set(e, ofRelation, nil)))
		for v := range int32(2) {
			ofTarget.Set(r.World, e, 10+v)
			ofRelation.Set(r.World, e, 20+v)
			r.Tick()
			require.Equal(t, []int32{10 + v, 20 + v}, []int32{inmemory.Get(a, e, ofTarget), inmemory.Get(a, e, ofRelation)})
		}
		require.Equal(t, unreliable, a.Frame == nil)
	}
}
