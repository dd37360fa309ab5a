package ecs_test

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
)

var (
	health = ecs.NewComponent[int]("health")
	name   = ecs.NewComponent[string]("name")
	frozen = ecs.NewTag("frozen")
)

// populate returns a world of n entities, each with its place in the slice for health.
func populate(n int) (*ecs.World, []ecs.Entity) {
	w, es := ecs.NewWorld(), make([]ecs.Entity, n)
	for i := range es {
		es[i] = w.Spawn()
		health.Set(w, es[i], i)
	}
	return w, es
}

func TestADeletedEntityNeverComesAliveAgain(t *testing.T) {
	w, es := populate(1)
	old := es[0]
	require.True(t, w.Delete(old))
	heir := w.Spawn()
	require.False(t, health.Has(w, heir))
	health.Set(w, heir, 5)
	for _, e := range []ecs.Entity{0, old, heir + 1000} {
		_, got := health.Get(w, e)
		require.NotContains(t, []bool{
			got, w.Alive(e), w.Delete(e), w.Has(e, health), health.Set(w, e, 1), health.Add(w, e),
			health.Has(w, e), health.Remove(w, e), ecs.SetIfChanged(w, e, health, 1),
		}, true, e)
		require.Nil(t, health.Mut(w, e))
		require.Empty(t, slices.Collect(w.IDs(e)))
	}
	require.Equal(t, 1, w.Len())
	require.Equal(t, []ecs.Entity{heir}, slices.Collect(w.Entities()))
	require.Equal(t, map[ecs.Entity]int{heir: 5}, maps.Collect(health.All(w)))
}

func TestAddKeepsAValueAndRemoveForgetsIt(t *testing.T) {
	w, es := populate(2)
	e := es[1]
	require.True(t, health.Add(w, e))
	*health.Mut(w, e) += 10
	require.Equal(t, 11, *health.Mut(w, e))
	require.True(t, health.Remove(w, e))
	require.False(t, health.Remove(w, e))
	require.Nil(t, health.Mut(w, e))
	require.True(t, health.Add(w, e))
	require.Zero(t, *health.Mut(w, e))
}

func TestSetIfChangedWritesOnlyADifferentOrAbsentValue(t *testing.T) {
	w := ecs.NewWorld()
	e := w.Spawn()
	require.True(t, ecs.SetIfChanged(w, e, health, 0))
	require.False(t, ecs.SetIfChanged(w, e, health, 0))
	require.True(t, ecs.SetIfChanged(w, e, health, 1))
}

func TestReadsAreShallowCopies(t *testing.T) {
	type bag struct {
		Size  int
		Items []int
	}
	w, c := ecs.NewWorld(), ecs.NewComponent[bag]("bag")
	e := w.Spawn()
	c.Set(w, e, bag{1, []int{1}})
	v, _ := c.Get(w, e)
	v.Size, v.Items[0] = 2, 2
	require.Equal(t, bag{1, []int{2}}, *c.Mut(w, e))
}

func TestComponentsMadeAtOnceUnderOneNameAreDistinct(t *testing.T) {
	made := make([]ecs.Component[int], 200)
	var wg sync.WaitGroup
	for i := range made {
		wg.Go(func() {
			made[i] = ecs.NewComponent[int]("same")
			own, es := populate(1) // worlds run in parallel
			made[i].Set(own, es[0], -1)
		})
	}
	wg.Wait()
	w := ecs.NewWorld()
	e := w.Spawn()
	for i, c := range made {
		require.False(t, c.Has(w, e))
		c.Set(w, e, i)
	}
	require.Len(t, slices.Collect(w.IDs(e)), len(made))
	require.False(t, reflect.TypeOf(health).ConvertibleTo(reflect.TypeOf(name)))
}

func TestIDsListsWhatAnEntityHas(t *testing.T) {
	w, es := populate(1)
	name.Set(w, es[0], "a")
	frozen.Add(w, es[0])
	name.Remove(w, es[0])
	require.Equal(t, []ecs.ID{health, frozen}, slices.Collect(w.IDs(es[0])))
	require.True(t, w.Has(es[0], &health))
	require.False(t, w.Has(es[0], nil))
}

func TestQueriesJoinComponentsAndApplyTerms(t *testing.T) {
	w, es := populate(32)
	speed, mass := ecs.NewComponent[float32]("speed"), ecs.NewComponent[uint8]("mass")
	for i, e := range es { // one bit of i for each
		for bit, add := range []func(){
			func() { name.Set(w, e, "n") }, func() { speed.Set(w, e, 2) }, func() { mass.Set(w, e, 3) }, func() { frozen.Add(w, e) },
		} {
			if i>>bit&1 != 0 {
				add()
			}
		}
	}
	require.Len(t, maps.Collect(ecs.Query(w, health, ecs.With(name), ecs.Without(frozen))), 8)
	require.Len(t, maps.Collect(ecs.Query2(w, health, name)), 16)
	require.Equal(t,
		map[ecs.Entity]ecs.Row3[int, string, float32]{es[3]: {3, "n", 2}, es[19]: {19, "n", 2}},
		maps.Collect(ecs.Query3(w, health, name, speed, ecs.Without(mass), ecs.Without(frozen))))
	require.Equal(t,
		map[ecs.Entity]ecs.Row4[int, string, float32, uint8]{es[15]: {15, "n", 2, 3}, es[31]: {31, "n", 2, 3}},
		maps.Collect(ecs.Query4(w, health, name, speed, mass, ecs.With(frozen))))
	require.Empty(t, maps.Collect(ecs.Query2(w, ecs.NewTag("unused"), health)))
}

func TestALoopMayChangeTheWorld(t *testing.T) {
	const n = 300
	w, es := populate(n)
	var seen, want []int
	for e, i := range health.All(w) {
		require.True(t, health.Has(w, e))
		if i < 0 {
			continue // added by this loop
		}
		seen = append(seen, i)
		w.Delete(e)
		w.Delete(es[i+1])
		health.Remove(w, es[i+2])
		for range 5 {
			health.Set(w, w.Spawn(), -1)
		}
	}
	for i := 0; i < n; i += 3 {
		want = append(want, i)
	}
	require.Equal(t, want, seen)
	for e := range w.Entities() {
		require.True(t, w.Delete(e))
	}
	require.Zero(t, w.Len())
}

func TestNoEntityHasOrTakesTheZeroComponent(t *testing.T) {
	var zero ecs.Component[int]
	w := ecs.NewWorld()
	e, tracker := w.Spawn(), zero.Track(w)
	defer tracker.Close()
	defer zero.OnSet(w, func(ecs.Entity, int) { t.Error("it was set") })()

	require.False(t, zero.Set(w, e, 1))
	require.False(t, zero.Add(w, e))
	require.False(t, zero.Has(w, e))
	require.False(t, zero.Remove(w, e))
	require.Nil(t, zero.Mut(w, e))
	for range zero.All(w) {
		t.Error("an entity has it")
	}
	for range tracker.Changed() {
		t.Error("it changed")
	}
}
