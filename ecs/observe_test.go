package ecs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
)

type journal []string

func (j *journal) note(event string) func(ecs.Entity, int) {
	return func(_ ecs.Entity, v int) { *j = append(*j, fmt.Sprint(event, " ", v)) }
}

func TestObserversSeeEachMomentUntilCancelled(t *testing.T) {
	w := ecs.NewWorld()
	var got journal
	health.OnAdd(w, got.note("add"))
	cancel := health.OnSet(w, got.note("set"))
	health.OnRemove(w, got.note("remove"))
	e := w.Spawn()
	health.Set(w, e, 1)
	health.Set(w, e, 2)
	health.Remove(w, e)
	cancel()
	health.Set(w, e, 3)
	w.Delete(e)
	populate(1) // another world
	require.Equal(t, journal{"add 1", "set 1", "set 2", "remove 2", "add 3", "remove 3"}, got)
}

func TestAnAddObserverMayReplaceTheEntity(t *testing.T) {
	w := ecs.NewWorld()
	var got journal
	health.OnAdd(w, func(e ecs.Entity, v int) {
		if v == 1 {
			w.Delete(e)
			health.Set(w, w.Spawn(), 2) // takes e's index
		}
	})
	health.OnSet(w, got.note("set"))
	health.Set(w, w.Spawn(), 1)
	require.Equal(t, journal{"set 2"}, got)
}

func TestEachRemoveObserverRunsOnceWhateverAnotherDoes(t *testing.T) {
	ways := map[string]func(*ecs.World, ecs.Entity) bool{"Remove": health.Remove, "Delete": (*ecs.World).Delete}
	for outerName, outer := range ways {
		for innerName, inner := range ways {
			t.Run(innerName+" inside "+outerName, func(t *testing.T) {
				w, es := populate(2)
				var got journal
				health.OnRemove(w, got.note("before"))
				health.OnRemove(w, func(e ecs.Entity, _ int) { inner(w, e) })
				health.OnRemove(w, got.note("after"))
				require.True(t, outer(w, es[1]))
				require.False(t, health.Has(w, es[1]))
				require.Equal(t, journal{"before 1", "after 1"}, got)
			})
		}
	}
}

func TestARemovalDoesNotSpillOntoTheHeirOfItsIndex(t *testing.T) {
	w, es := populate(1)
	var got journal
	var heir ecs.Entity
	health.OnRemove(w, got.note("remove"))
	health.OnRemove(w, func(e ecs.Entity, _ int) {
		if e == es[0] {
			w.Delete(e)
			heir = w.Spawn()
			health.Set(w, heir, 1)
			require.True(t, health.Remove(w, heir))
			health.Set(w, heir, 2)
		}
	})
	health.Remove(w, es[0])
	require.True(t, health.Has(w, heir))
	require.Equal(t, journal{"remove 0", "remove 1"}, got)
}

func TestRemoveObserversMayDeleteOtherEntities(t *testing.T) {
	w, es := populate(50)
	health.OnRemove(w, func(e ecs.Entity, i int) {
		require.True(t, health.Has(w, e))
		w.Delete(es[(i+1)%len(es)])
	})
	w.Delete(es[20])
	require.Zero(t, w.Len())
}

func TestAPanicInAnObserverLeavesNoEntityHalfDeleted(t *testing.T) {
	w, es := populate(1)
	cancel := health.OnRemove(w, func(ecs.Entity, int) { panic("observer") })
	require.PanicsWithValue(t, "observer", func() { w.Delete(es[0]) })
	cancel()
	require.Zero(t, w.Len())
	require.True(t, w.Delete(w.Spawn()))
}

func TestEveryWayToWriteIsTrackedAndNoReadIs(t *testing.T) {
	w, es := populate(8)
	first, second := health.Track(w), health.Track(w)
	require.Equal(t, es, slices.Collect(first.Changed()))
	require.Equal(t, es, slices.Collect(second.Changed()))

	health.Set(w, es[0], 0)
	health.Set(w, es[0], 9)
	health.Mut(w, es[1])
	health.Remove(w, es[2])
	ecs.SetIfChanged(w, es[3], health, -1)
	ecs.SetIfChanged(w, es[4], health, 4)
	health.Get(w, es[5])
	health.Add(w, es[5])
	name.Set(w, es[6], "other")
	w.Delete(es[7])
	require.Equal(t, es[:4], slices.Collect(first.Changed()))
	require.Empty(t, slices.Collect(first.Changed()))
	require.Equal(t, es[:4], slices.Collect(second.Changed()))

	first.Close()
	health.Set(w, es[0], 1)
	require.Empty(t, slices.Collect(first.Changed()))
	require.Equal(t, es[:1], slices.Collect(second.Changed()))
}

func TestATrackerKeepsWhatABreakSkipsAndWhatTheLoopWrites(t *testing.T) {
	w, es := populate(4)
	tracker := health.Track(w)
	for e := range tracker.Changed() {
		if e == es[1] {
			health.Set(w, es[0], 9)
			break
		}
	}
	require.Equal(t, []ecs.Entity{es[0], es[2], es[3]}, slices.Collect(tracker.Changed()))
}
