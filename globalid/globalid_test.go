package globalid_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/identity"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

var x, y, flag, likes = inmemory.X, inmemory.Y, inmemory.Flag, inmemory.Likes

// game returns a player who has yet to get anything, an entity on the server whose x is 1, and one
// that the client made itself.
func game(t *testing.T) (r *inmemory.Game, a *inmemory.Player, e, own ecs.Entity) {
	r = inmemory.New(t, schema.Share(x, schema.Reliable), schema.Share(y, schema.Reliable),
		schema.Share(flag, schema.Reliable), schema.Share(likes, schema.Reliable))
	a, e = r.Join(), r.Spawn(nil)
	x.Set(r.World, e, 1)
	return r, a, e, a.World.Spawn()
}

// identify gives entities a new custom id, which both ends register.
func identify(r *inmemory.Game, a *inmemory.Player, resolve func(*globalid.Context) (ecs.Entity, bool), es ...ecs.Entity) {
	id := globalid.NewCustomID("custom", resolve)
	r.Must(errors.Join(r.RegisterCustomID(id), a.RegisterCustomID(id)))
	for _, e := range es {
		r.Must(r.SetCustom(e, id))
	}
}

func reappear(r *inmemory.Game, e ecs.Entity) {
	r.StopNetworked(e)
	r.Tick()
	r.Must(r.SetNetworked(e, nil))
	r.Tick()
}

func TestAGlobalsEntityIsKeptAndStrippedWhenItGoes(t *testing.T) {
	for _, id := range []int{0, 245} {
		r, a, e, own := game(t)
		y.Set(a.World, own, 9)
		likes.Add(r.World, e, e)
		r.Must(r.SetGlobal(e, id))
		a.HandleGlobal(func(got int) (ecs.Entity, bool) { return own, got == id })
		a.OnAdded(func(ecs.Entity) { t.Error("an adopted entity fired OnAdded") })
		r.Tick()
		require.Equal(t, own, a.Copy(e))
		require.EqualValues(t, 1, inmemory.Get(a, e, x))
		r.World.Delete(e)
		r.Tick()
		require.Equal(t, []ecs.ID{y}, slices.Collect(a.World.IDs(own)))
		_, mapped := a.GetServerEntity(own)
		require.False(t, mapped)
	}
}

func TestAnEntityAdoptedByValueIsDeletedWhenItGoes(t *testing.T) {
	r, a, e, own := game(t)
	r.Must(r.SetCustom(e, globalid.By(x)))
	require.ErrorIs(t, r.SetCustom(e, globalid.By(y)), server.ErrIDTaken)
	client.HandleCustom(a.Client, x, func(v int32) (ecs.Entity, bool) { return own, v == 1 })
	r.Tick()
	require.Equal(t, own, a.Copy(e))
	r.StopNetworked(e)
	r.Tick()
	require.Zero(t, a.World.Len())
}

func TestAnEntityIsMadeAsUsualWhenNothingIdentifiesIt(t *testing.T) {
	r, a, unhandled, _ := game(t)
	global, absent, hidden, declined := r.Spawn(nil), r.Spawn(nil), r.Spawn(nil), r.Spawn(nil)
	y.Set(r.World, hidden, 1)
	r.Must(errors.Join(r.SetCustom(unhandled, globalid.By(x)), r.SetGlobal(global, 1), r.SetCustom(absent, globalid.By(y)),
		r.SetCustom(hidden, globalid.By(y)), r.SetFilter(hidden, y, filter.Only())))
	client.HandleCustom(a.Client, y, func(int32) (ecs.Entity, bool) { return 0, false })
	identify(r, a, func(*globalid.Context) (ecs.Entity, bool) { return 0, true }, declined)
	added := 0
	a.OnAdded(func(ecs.Entity) { added++ })
	r.Tick()
	require.Equal(t, 5, added)
}

func TestARefusedEntityIsSkippedUntilItNextAppears(t *testing.T) {
	r, a, e, _ := game(t)
	wanted := false
	identify(r, a, func(*globalid.Context) (ecs.Entity, bool) { return 0, wanted }, e)
	r.Tick()
	wanted = true
	x.Set(r.World, e, 2)
	r.Tick()
	require.False(t, a.Has(e))
	reappear(r, e)
	require.EqualValues(t, 2, inmemory.Get(a, e, x))
}

func TestADeadOrMappedAnswerIsReportedAndSkipsOnlyThatEntity(t *testing.T) {
	for _, dead := range []bool{false, true} {
		r, a, e, own := game(t)
		other := r.Spawn(nil)
		identify(r, a, func(*globalid.Context) (ecs.Entity, bool) { return own, true }, e)
		if dead {
			a.World.Delete(own)
		} else {
			r.Must(a.RegisterEntity(own, r.Ref(other)))
		}
		r.Collect()
		err := a.Apply(a.Frame)
		require.ErrorIs(t, err, client.ErrBadValue)
		require.ErrorIs(t, err, client.ErrCannotAdopt)
		require.False(t, a.Has(e))
		require.True(t, a.Has(other))
	}
}

func TestRegisteringBeatsAGlobalIDWhichBeatsACustomOne(t *testing.T) {
	r, a, e, registered := game(t)
	global, custom := a.World.Spawn(), a.World.Spawn()
	identify(r, a, func(*globalid.Context) (ecs.Entity, bool) { return custom, true }, e)
	a.HandleGlobal(func(int) (ecs.Entity, bool) { return global, true })
	r.Must(errors.Join(r.SetGlobal(e, 3), a.RegisterEntity(registered, r.Ref(e))))
	r.Tick()
	require.Equal(t, registered, a.Copy(e))
	reappear(r, e)
	require.Equal(t, global, a.Copy(e))
	require.False(t, a.World.Alive(registered))

	r.RemoveGlobal(e)
	r.Tick()
	a.Receive(r.Full(a))
	require.Equal(t, global, a.Copy(e), "a change of id waits for the next appearance")
	reappear(r, e)
	require.Equal(t, custom, a.Copy(e))
	r.RemoveCustom(e)
	reappear(r, e)
	require.NotEqual(t, custom, a.Copy(e))
}

func TestRegisterEntityRefusesWhatIsDeadOrTaken(t *testing.T) {
	r, a, e, own := game(t)
	r.Tick()
	coming, dead := r.Ref(r.Spawn(nil)), a.World.Spawn()
	a.World.Delete(dead)
	for _, err := range []error{
		a.RegisterEntity(own, r.Ref(e)), a.RegisterEntity(a.Copy(e), coming), a.RegisterEntity(dead, coming), a.RegisterEntity(own, 0),
	} {
		require.ErrorIs(t, err, client.ErrCannotAdopt)
	}
}

func TestAKeyPassesToItsReplacementWithinOneTick(t *testing.T) {
	r, a, e, own := game(t)
	a.HandleGlobal(func(int) (ecs.Entity, bool) { return own, true })
	r.Must(r.SetGlobal(e, 1))
	r.Tick()
	next := r.Spawn(nil)
	r.World.Delete(e)
	r.Must(r.SetGlobal(next, 1))
	r.Tick()
	require.Equal(t, own, a.Copy(next))
	require.False(t, inmemory.Holds(a, next, x))
}

func TestAContextHoldsOnlyWhatThePlayerSees(t *testing.T) {
	r, a, e, own := game(t)
	seen, unseen := r.Spawn(nil), r.Spawn(filter.Only())
	y.Set(r.World, e, 2)
	flag.Add(r.World, e)
	likes.Set(r.World, e, seen, 3)
	likes.Set(r.World, e, unseen, 4)
	r.Must(r.SetFilter(e, y, filter.Only()))
	identify(r, a, func(ctx *globalid.Context) (ecs.Entity, bool) {
		require.Equal(t, r.Ref(e), ctx.Ref())
		require.Equal(t, "1 true", fmt.Sprint(globalid.Value(ctx, x)))
		require.Equal(t, "0 false", fmt.Sprint(globalid.Value(ctx, y)))
		require.True(t, ctx.Has(flag) && ctx.Has(likes) && ctx.HasPair(likes, r.Ref(seen)))
		require.False(t, ctx.Has(y) || ctx.HasPair(likes, r.Ref(unseen)))
		require.Equal(t, []globalid.Ref{r.Ref(seen)}, ctx.Targets(likes))
		require.Equal(t, "3 true", fmt.Sprint(globalid.PairValue(ctx, likes, r.Ref(seen))))
		_, err := ctx.Entity(r.Ref(unseen))
		require.ErrorIs(t, err, globalid.ErrUnknown)
		return own, true
	}, e)
	r.Tick()
	require.Equal(t, own, a.Copy(e))
}

func TestAContextResolvesOtherCustomIDsOnDemand(t *testing.T) {
	r, a, e, own := game(t)
	later, asked := r.Spawn(nil), 0
	identify(r, a, func(ctx *globalid.Context) (ecs.Entity, bool) {
		if asked++; ctx.Ref() == r.Ref(later) {
			return own, true
		}
		found, err := ctx.Entity(r.Ref(later))
		return 0, err == nil && found == own
	}, e, later)
	r.Tick()
	require.True(t, a.Has(e))
	require.Equal(t, 2, asked)
}

func TestACycleOfCustomIDsIsAnError(t *testing.T) {
	r, a, e, _ := game(t)
	f := r.Spawn(nil)
	likes.Add(r.World, e, f)
	likes.Add(r.World, f, e)
	identify(r, a, func(ctx *globalid.Context) (ecs.Entity, bool) {
		_, err := ctx.Entity(ctx.Targets(likes)[0])
		return 0, err == nil
	}, e, f)
	r.Collect()
	require.ErrorIs(t, a.Apply(a.Frame), globalid.ErrCycle)
	require.False(t, a.Has(e) || a.Has(f))
}

func TestAChainOfCustomIDsIsFollowedOnlySoDeep(t *testing.T) {
	r, a, first, _ := game(t)
	chain := []ecs.Entity{first}
	next := map[globalid.Ref]globalid.Ref{}
	for i := range identity.MaxDepth {
		chain = append(chain, r.Spawn(nil))
		next[r.Ref(chain[i])] = r.Ref(chain[i+1])
	}
	var refused []globalid.Ref
	identify(r, a, func(ctx *globalid.Context) (ecs.Entity, bool) {
		if _, err := ctx.Entity(next[ctx.Ref()]); errors.Is(err, globalid.ErrTooDeep) {
			refused = append(refused, ctx.Ref())
		}
		return 0, true
	}, chain...)
	r.Collect()
	require.ErrorIs(t, a.Apply(a.Frame), globalid.ErrTooDeep)
	require.Equal(t, []globalid.Ref{r.Ref(chain[identity.MaxDepth-1])}, refused)
	require.True(t, a.Has(first) && a.Has(chain[identity.MaxDepth]))
}
