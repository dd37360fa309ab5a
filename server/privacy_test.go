package server_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
)

func TestNothingIsSentAboutAHiddenEntity(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, x, likes)...)
		a := r.Join()
		b := r.Join()
		seen := r.Spawn(nil)
		r.Tick()
		e := r.Spawn(b.ID)
		for i, step := range []func(){
			func() { x.Set(r.World, e, 1) },
			func() { x.Set(r.World, e, 2) },
			func() { likes.Set(r.World, seen, e, 1) },
			func() { r.Must(r.SetOwner(e, a.ID)) },
			func() { x.Remove(r.World, e) },
			func() { r.World.Delete(e) },
		} {
			step()
			r.Tick()
			require.Empty(t, a.Bytes(), "step %d", i)
		}
	})
}

func TestAGrantCoversOnlyWhatItNames(t *testing.T) {
	r := inmemory.New(t, shared(schema.Reliable, text)...)
	a := r.Join()
	role := spawn(r, text, "werewolf")
	chat := spawn(r, text, canary)
	r.Must(r.SetNetworked(role, filter.Only()))
	r.Must(r.SetNetworked(chat, filter.Only()))
	r.Tick()
	r.Must(r.SetNetworked(role, a.ID))
	r.Tick()
	sent := string(a.Bytes()) + string(r.Full(a))
	require.Contains(t, sent, "werewolf")
	require.NotContains(t, sent, canary)
}

func TestDatagramsStopAsSoonAsTheFilterChanges(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, text)...)
		a := r.Join()
		e := spawn(r, text, "")
		f := spawn(r, text, "")
		allowed := r.Filter(a.ID)
		r.Must(r.SetNetworked(e, allowed))
		r.Tick()
		setAll(r, text, []ecs.Entity{e, f}, canary)
		allowed.Clear()
		r.Must(r.SetFilter(f, text, filter.Only()))
		require.Empty(t, maps.Collect(r.CollectUnreliable()))
	}, schema.Unreliable, schema.Acked)
}

func TestNoSetCallLiftsACeiling(t *testing.T) {
	r := inmemory.New(t, schema.Share(text, schema.To(filter.Owner)))
	a := r.Join()
	b := r.Join()
	e := spawn(r, text, canary)
	r.Must(r.SetOwner(e, a.ID))
	r.Must(r.SetReliable(e, text, filter.All))
	r.Tick()
	require.Equal(t, canary, inmemory.Get(a, e, text))
	require.NotContains(t, string(b.Bytes()), canary)
}

func TestAHiddenFieldHidesEvenThatItChanged(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		for _, options := range [][]schema.Option{nil, {schema.Delta}} {
			r := inmemory.New(t, schema.Share(soldier, append(options, mode, schema.Field("Orders", schema.To(filter.Owner)))...))
			a := r.Join()
			b := r.Join()
			e := spawn(r, soldier, inmemory.Unit{Level: 1, Orders: canary})
			r.Must(r.SetOwner(e, a.ID))
			r.Tick()
			require.NotContains(t, string(b.Bytes()), canary)
			require.Equal(t, inmemory.Unit{Level: 1}, inmemory.Get(b, e, soldier))

			soldier.Mut(r.World, e).Orders = "attack"
			r.Tick()
			require.Empty(t, b.Bytes())
			require.Equal(t, inmemory.Unit{Level: 1, Orders: "attack"}, inmemory.Get(a, e, soldier))

			soldier.Mut(r.World, e).Level = 2
			r.Must(r.SetOwner(e, b.ID))
			r.Tick()
			require.Equal(t, inmemory.Unit{Level: 2}, inmemory.Get(a, e, soldier))
			require.Equal(t, inmemory.Unit{Level: 2, Orders: "attack"}, inmemory.Get(b, e, soldier))
		}
	}, schema.Reliable, schema.Acked)
}

func TestRelativeFiltersFollowTheOwner(t *testing.T) {
	r := inmemory.New(t)
	a, b := r.Join(), r.Join()
	es := []ecs.Entity{r.Spawn(filter.Owner), r.Spawn(filter.NotOwner), r.Spawn(filter.OwnerGroup)}
	seenBy := func(p *inmemory.Player) []bool { r.Tick(); return []bool{p.Has(es[0]), p.Has(es[1]), p.Has(es[2])} }
	require.Equal(t, []bool{false, true, false}, seenBy(a))
	for _, e := range es {
		r.Must(r.SetOwner(e, a.ID))
	}
	require.Equal(t, a.ID, r.Owner(es[0]))
	require.Equal(t, []bool{true, false, true}, seenBy(a))
	require.Equal(t, []bool{false, true, false}, seenBy(b))
	r.Must(r.SetOwnerGroup(a.ID, filter.Only(a.ID, b.ID)))
	require.Equal(t, []bool{false, true, true}, seenBy(b))
	r.Must(r.SetOwnerGroup(a.ID, nil))
	require.Equal(t, []bool{false, true, false}, seenBy(b))

	r.RemovePlayer(a.ID)
	require.Zero(t, r.Owner(es[0]))
	require.Equal(t, []bool{false, true, false}, seenBy(r.Join()))
}

func TestANewOwnerHasItsPrivateDataBeforeTheHookRuns(t *testing.T) {
	r := inmemory.New(t, schema.Share(text, schema.Reliable, schema.To(filter.Owner)))
	a := r.Join()
	b := r.Join()
	e := spawn(r, text, "old")
	r.Must(r.SetOwner(e, b.ID))
	r.Tick()
	var heard []string
	client.OnChanged(a.Client, text, func(_ ecs.Entity, v string) { heard = append(heard, v) })
	a.OnOwnerChanged(func(_ ecs.Entity, owns bool) { heard = append(heard, fmt.Sprint("a ", owns)) })
	b.OnOwnerChanged(func(_ ecs.Entity, owns bool) { heard = append(heard, fmt.Sprint("b ", owns)) })
	text.Set(r.World, e, canary)
	r.Must(r.SetOwner(e, a.ID))
	r.Tick()
	require.Equal(t, []string{canary, "a true", "b false"}, heard)
	require.True(t, a.Owns(a.Copy(e)))
	require.False(t, b.Owns(b.Copy(e)))
	require.False(t, inmemory.Holds(b, e, text))
	require.NotContains(t, string(b.Bytes()), canary)
}
