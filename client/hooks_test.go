package client_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
)

// game returns a player who holds one entity, whose x is 1.
func game(t *testing.T) (*inmemory.Game, *inmemory.Player, ecs.Entity) {
	r := inmemory.New(t, schema.Share(x, schema.Reliable), schema.Share(y, schema.Reliable),
		schema.Share(likes, schema.Reliable), schema.Share(childOf, schema.Reliable))
	a, e := r.Join(), r.Spawn(nil)
	x.Set(r.World, e, 1)
	r.Tick()
	return r, a, e
}

// diary is what the hooks have heard, in order.
type diary []string

func (d *diary) note(what ...any) { *d = append(*d, strings.TrimSpace(fmt.Sprintln(what...))) }

// listen adds a hook of every plain kind.
func listen(p *inmemory.Player) *diary {
	d := new(diary)
	p.OnAdded(func(ecs.Entity) { d.note("added") })
	p.OnGone(func(_ ecs.Entity, destroyed bool) { d.note("gone", destroyed) })
	p.OnRemoved(x, func(e ecs.Entity) { d.note("removed", x.Has(p.World, e)) })
	p.OnPairRemoved(likes, func(e, target ecs.Entity) { d.note("unpaired", likes.Has(p.World, e, target)) })
	client.OnChanged(p.Client, x, func(_ ecs.Entity, v int32) { d.note("changed", v) })
	client.OnPairChanged(p.Client, likes, func(_, _ ecs.Entity, v int32) { d.note("paired", v) })
	return d
}

func TestHooksSeeTheWholeFrame(t *testing.T) {
	r, a, _ := game(t)
	var d diary
	a.OnAdded(func(e ecs.Entity) { d.note(x.Has(a.World, e), y.Has(a.World, e)) })
	client.OnChanged(a.Client, x, func(e ecs.Entity, _ int32) { d.note(y.Get(a.World, e)) })
	client.OnChanged(a.Client, y, func(e ecs.Entity, _ int32) { d.note(x.Get(a.World, e)) })
	f := r.Spawn(nil)
	x.Set(r.World, f, 2)
	y.Set(r.World, f, 3)
	r.Tick()
	require.ElementsMatch(t, diary{"true true", "3 true", "2 true"}, d)
}

func TestRemovalHooksRunJustBeforeTheDataGoes(t *testing.T) {
	r, a, e := game(t)
	d, f := listen(a), r.Spawn(nil)
	x.Set(r.World, e, 2)
	likes.Set(r.World, e, f, 3)
	r.Tick()
	require.ElementsMatch(t, diary{"added", "changed 2", "paired 3"}, *d)
	*d = nil
	x.Remove(r.World, e)
	r.World.Delete(f)
	r.Tick()
	require.ElementsMatch(t, diary{"removed true", "unpaired true", "gone true"}, *d)
	require.Empty(t, slices.Collect(a.World.IDs(a.Copy(e))))
}

func TestADeletedEntityFiresNoRemovalHooksOfItsOwn(t *testing.T) {
	r, a, e := game(t)
	likes.Add(r.World, e, r.Spawn(nil))
	r.Tick()
	d := listen(a)
	a.OnDeleted(a.Copy(e), func(e ecs.Entity) { d.note(x.Get(a.World, e)) })
	x.Remove(r.World, e)
	r.World.Delete(e)
	r.Tick()
	require.ElementsMatch(t, diary{"1 true", "gone true"}, *d)
}

func TestOnlyAPlayerWhoSawItUntilThenLearnsThatAnEntityWasDestroyed(t *testing.T) {
	r, a, e := game(t)
	b, c, viewers := r.Join(), r.Join(), r.Filter(filter.All)
	r.Must(r.SetNetworked(e, viewers))
	r.Tick()
	stayed, left, leftJustNow := listen(a), listen(b), listen(c)
	viewers.Remove(b.ID)
	r.Tick()
	viewers.Remove(c.ID)
	r.World.Delete(e)
	r.Tick()
	require.Equal(t, diary{"gone true"}, *stayed)
	require.Equal(t, diary{"gone false"}, *left)
	require.Equal(t, diary{"gone false"}, *leftJustNow)
}

func TestAnOverrideReplacesTheWriteAndPlainHooksStillRun(t *testing.T) {
	r, a, e := game(t)
	f, g := r.Spawn(nil), r.Spawn(nil)
	likes.Set(r.World, e, f, 1)
	r.Tick()
	d, kept := listen(a), a.Copy(g)
	client.OverrideChanged(a.Client, x, func(_ ecs.Entity, v int32) { d.note("not changed", v) })
	client.OverridePairChanged(a.Client, likes, func(_, _ ecs.Entity, v int32) { d.note("not paired", v) })
	a.OverrideRemoved(x, func(ecs.Entity) { d.note("not removed") })
	a.OverridePairRemoved(likes, func(_, _ ecs.Entity) { d.note("not unpaired") })
	a.OverrideDeleted(kept, func(ecs.Entity) { d.note("not deleted") })
	x.Set(r.World, e, 2)
	likes.Set(r.World, e, f, 2)
	r.Tick()
	x.Remove(r.World, e)
	likes.Remove(r.World, e, f)
	r.World.Delete(g)
	r.Tick()
	require.ElementsMatch(t, diary{
		"changed 2", "paired 2", "removed true", "unpaired true", "gone true",
		"not changed 2", "not paired 2", "not removed", "not unpaired", "not deleted",
	}, *d)
	require.EqualValues(t, 1, inmemory.Get(a, e, x))
	require.Equal(t, map[ecs.Entity]int32{a.Copy(f): 1}, maps.Collect(likes.Targets(a.World, a.Copy(e))))
	require.True(t, a.World.Alive(kept))
	require.False(t, a.Has(g))
}

func TestACancelledHookNeverRunsAgainEvenInThisFrame(t *testing.T) {
	r, a, e := game(t)
	var d diary
	var cancelFirst, cancelSecond func()
	cancelFirst = client.OnChanged(a.Client, x, func(ecs.Entity, int32) {
		d.note("first")
		cancelFirst()
		cancelSecond()
		a.OnRemoved(x, func(ecs.Entity) { d.note("added by a hook") })
	})
	cancelSecond = client.OnChanged(a.Client, x, func(ecs.Entity, int32) { d.note("second") })
	client.OverrideChanged(a.Client, x, func(ecs.Entity, int32) { d.note("override") })()
	x.Set(r.World, e, 2)
	x.Set(r.World, r.Spawn(nil), 2)
	r.Tick()
	require.EqualValues(t, 2, inmemory.Get(a, e, x))
	x.Remove(r.World, e)
	r.Tick()
	require.Equal(t, diary{"first", "added by a hook"}, d)
}

func TestHooksMayChangeTheWorld(t *testing.T) {
	r, a, e := game(t)
	a.OnAdded(func(e ecs.Entity) { a.World.Delete(e); a.World.Spawn() })
	a.OnRemoved(x, func(e ecs.Entity) { a.World.Delete(e) })
	client.OnChanged(a.Client, y, func(ecs.Entity, int32) { t.Error("a hook ran for a deleted entity") })
	f := r.Spawn(nil)
	x.Remove(r.World, e)
	for range 2 {
		y.Set(r.World, e, 1)
		y.Set(r.World, f, 1)
		r.Tick()
	}
	require.Equal(t, 1, a.World.Len())
	require.Empty(t, maps.Collect(y.All(a.World)))
}

func TestAfterReplicationWaitsOnlyForTheBufferBeingApplied(t *testing.T) {
	r, a, _ := game(t)
	var d diary
	a.AfterReplication(func() { d.note("at once") })
	a.OnAdded(func(ecs.Entity) {
		a.AfterReplication(func() { d.note("after") })
		d.note("hook")
	})
	r.Spawn(nil)
	r.Spawn(nil)
	r.Tick()
	require.Equal(t, diary{"at once", "hook", "hook", "after", "after"}, d)
}

func TestApplyInsideAHookIsAnError(t *testing.T) {
	r, a, e := game(t)
	r.Spawn(nil)
	r.Collect()
	x.Set(r.World, e, 2)
	full := r.Full(a)
	var err error
	a.OnAdded(func(ecs.Entity) { err = a.Apply(full) })
	a.Receive(a.Frame)
	require.ErrorIs(t, err, client.ErrInHook)
	require.EqualValues(t, 1, inmemory.Get(a, e, x))
}

func TestAHookOnAnIDThatIsNotSharedIsReported(t *testing.T) {
	r, a, _ := game(t)
	a.OnRemoved(text, func(ecs.Entity) {})()
	require.ErrorContains(t, r.Reported(schema.ErrNotShared), "text")
}

func TestANilHookIsIgnored(t *testing.T) {
	r := inmemory.New(t, schema.Share(inmemory.X, schema.Reliable), schema.Share(inmemory.Likes, schema.Reliable))
	p := r.Join()
	c := p.Client
	cancels := []func(){
		c.OnAdded(nil), c.OnGone(nil), c.OnOwnerChanged(nil),
		client.OnChanged(c, inmemory.X, nil), client.OverrideChanged(c, inmemory.X, nil),
		client.OnPairChanged(c, inmemory.Likes, nil), client.OverridePairChanged(c, inmemory.Likes, nil),
		c.OnRemoved(inmemory.X, nil), c.OverrideRemoved(inmemory.X, nil), c.OnPairRemoved(inmemory.Likes, nil), c.OverridePairRemoved(inmemory.Likes, nil),
		inmemory.X.OnAdd(p.World, nil), inmemory.X.OnSet(p.World, nil), inmemory.X.OnRemove(p.World, nil),
	}
	c.HandleGlobal(nil)
	client.HandleCustom(c, inmemory.X, nil)
	c.AfterReplication(nil)
	c.OnAdded(func(ecs.Entity) { c.AfterReplication(nil) })

	e := r.Spawn(nil)
	inmemory.X.Set(r.World, e, 7)
	inmemory.Likes.Set(r.World, e, e, 8)
	r.Must(errors.Join(r.SetOwner(e, p.ID), r.SetGlobal(e, 1), r.SetCustom(e, globalid.By(inmemory.X))))
	r.Tick()
	mine, _ := c.GetClientEntity(r.Ref(e))
	require.True(t, inmemory.X.Has(p.World, mine) && inmemory.Likes.Has(p.World, mine, mine))

	inmemory.X.Remove(r.World, e)
	inmemory.Likes.Remove(r.World, e, e)
	r.Tick()
	require.False(t, p.World.Has(mine, inmemory.X) || p.World.Has(mine, inmemory.Likes))

	cancels = append(cancels, c.OnDeleted(mine, nil), c.OverrideDeleted(mine, nil))
	r.World.Delete(e)
	r.Tick()
	require.Zero(t, p.World.Len())
	for _, cancel := range cancels {
		cancel()
	}
}
