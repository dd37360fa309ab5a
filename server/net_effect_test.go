package server_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
)

func TestWhatIsUndoneBetweenCollectsSendsNothing(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, x, y, likes)...)
	a := r.Join()
	seen := spawn(r, x, 1)
	unseen := r.Spawn(filter.Only())
	source := r.Filter(a.ID)
	r.Spawn(source)
	r.Tick()
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"nothing", func() {}},
		{"born and destroyed", func() { r.World.Delete(spawn(r, x, 1)) }},
		{"shown and hidden", func() { r.Must(r.SetNetworked(unseen, nil)); r.StopNetworked(unseen) }},
		{"hidden and shown", func() { r.StopNetworked(seen); r.Must(r.SetNetworked(seen, nil)) }},
		{"left and rejoined", func() { source.Remove(a.ID); source.Add(a.ID) }},
		{"added and removed", func() { y.Set(r.World, seen, 1); y.Remove(r.World, seen) }},
		{"paired and unpaired", func() { likes.Add(r.World, seen, seen); likes.Remove(r.World, seen, seen) }},
		{"stopped and reset", func() { r.StopReliable(seen, x); r.Reset(seen, x) }},
		{"given and taken", func() { r.Must(r.SetOwner(seen, a.ID)); r.Must(r.SetOwner(seen, 0)) }},
		{"another filter that has the player", func() { r.Must(r.SetNetworked(seen, a.ID)) }},
	} {
		step.do()
		r.Tick()
		require.Empty(t, a.Bytes(), step.name)
	}
}

func TestRemovingAndAddingAgainIsOneChange(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, x)...)
		a, e := r.Join(), spawn(r, x, 1)
		r.Tick()
		var last int32
		client.OnChanged(a.Client, x, func(_ ecs.Entity, v int32) { last = v })
		a.OnRemoved(x, func(ecs.Entity) { t.Error("the removal hook ran") })
		x.Remove(r.World, e)
		x.Set(r.World, e, 2)
		r.Tick()
		require.EqualValues(t, 2, inmemory.Get(a, e, x))
		require.EqualValues(t, 2, last)
	})
}

func TestAnEntityInAReusedSlotInheritsNothing(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Reliable, schema.Delta), schema.Share(y), schema.Share(flag, schema.Reliable))
	a, e := r.Join(), spawn(r, x, 1)
	flag.Add(r.World, e)
	r.Must(errors.Join(r.SetReliable(e, y, nil), r.SetOwner(e, a.ID), r.SetGlobal(e, 1)))
	r.Tick()
	old, ended := a.Copy(e), 0
	a.OnDeleted(old, func(ecs.Entity) { ended++ })
	r.World.Delete(e)
	f := spawn(r, x, 2)
	y.Set(r.World, f, 3)
	r.Tick()
	require.False(t, a.Has(e) || a.World.Alive(old))
	require.EqualValues(t, 2, inmemory.Get(a, f, x))
	require.False(t, inmemory.Holds(a, f, y) || inmemory.Holds(a, f, flag) || a.Owns(a.Copy(f)))
	r.Must(r.SetGlobal(r.World.Spawn(), 1))

	r.World.Delete(f)
	r.World.Spawn()
	r.Tick()
	require.Zero(t, a.World.Len())
	require.Equal(t, 1, ended)
}

func TestAnyWriteToAReliableValueSendsIt(t *testing.T) {
	for _, options := range [][]schema.Option{{schema.Reliable}, {schema.Reliable, schema.Delta}} {
		r := inmemory.New(t, schema.Share(x, options...))
		a, e := r.Join(), spawn(r, x, 1)
		r.Tick()
		for _, write := range []func(){
			func() { x.Set(r.World, e, 1) }, func() { x.Mut(r.World, e) }, func() { r.ForceChange(e, x) },
		} {
			x.Set(a.World, a.Copy(e), 9)
			write()
			r.Tick()
			require.EqualValues(t, 1, inmemory.Get(a, e, x))
		}
	}
}
