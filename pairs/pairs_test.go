package pairs_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/pairs"
)

var (
	likes = pairs.NewRelation[int]("likes")
	needs = pairs.NewRelation[int]("needs", pairs.Cascade)
)

func populate(n int) (*ecs.World, []ecs.Entity) {
	w, es := ecs.NewWorld(), make([]ecs.Entity, n)
	for i := range es {
		es[i] = w.Spawn()
	}
	return w, es
}

// model is a relation as a map from source to target to value.
type model map[ecs.Entity]map[ecs.Entity]int

func (m model) reaches(from, to ecs.Entity) bool {
	return from == to || slices.ContainsFunc(slices.Collect(maps.Keys(m[from])), func(e ecs.Entity) bool { return m.reaches(e, to) })
}

func (m model) delete(e ecs.Entity, cascade bool) {
	delete(m, e)
	for source, targets := range m {
		if _, ok := targets[e]; ok && cascade {
			m.delete(source, true)
		}
		delete(targets, e)
	}
}

func (m model) check(t *testing.T, w *ecs.World, r pairs.Relation[int]) {
	require.Equal(t, slices.Sorted(maps.Keys(m)), slices.Sorted(w.Entities()))
	for e, targets := range m {
		require.Equal(t, targets, maps.Collect(r.Targets(w, e)))
		require.Equal(t, len(targets) > 0, w.Has(e, r))
		require.Equal(t, len(targets) > 0, slices.Contains(slices.Collect(w.IDs(e)), ecs.ID(r)))
		sources := slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(s ecs.Entity) bool { return m[s][e] == 0 })
		require.True(t, slices.Equal(sources, slices.Sorted(r.Sources(w, e))))
	}
}

func TestRandomCallsMatchAModelUnderEachTrait(t *testing.T) {
	for _, traits := range []pairs.Trait{0, pairs.Exclusive, pairs.Cascade, pairs.Exclusive | pairs.Cascade} {
		rng, r, cascade := rand.New(rand.NewPCG(1, 0)), pairs.NewRelation[int]("r", traits), traits&pairs.Cascade != 0
		w, es := populate(8)
		m := model{}
		for _, e := range es {
			m[e] = map[ecs.Entity]int{}
		}
		for step := 1; step < 1500; step++ {
			i := rng.IntN(len(es))
			e, target := es[i], es[rng.IntN(len(es))]
			old, had := m[e][target]
			v, ok := r.Get(w, e, target)
			require.Equal(t, []any{old, had, had}, []any{v, ok, w.Has(e, r.To(target))})
			switch op := rng.IntN(20); {
			case op == 0:
				w.Delete(e)
				m.delete(e, cascade)
			case op < 10 && m[e] == nil:
				es[i] = w.Spawn()
				m[es[i]] = map[ecs.Entity]int{}
			case op < 5:
				require.Equal(t, had, r.Remove(w, e, target))
				delete(m[e], target)
			default:
				allowed := m[e] != nil && m[target] != nil && (!cascade || !m.reaches(target, e))
				require.Equal(t, allowed, r.Set(w, e, target, step))
				if allowed && traits&pairs.Exclusive != 0 {
					clear(m[e])
				}
				if allowed {
					m[e][target] = step
				}
			}
			m.check(t, w, r)
		}
	}
}

func TestRelationsAreComparableAndConvertToNothingElse(t *testing.T) {
	require.Len(t, map[ecs.ID]bool{likes: true, needs: true, pairs.ChildOf: true}, 3)
	for _, other := range []ecs.ID{pairs.ChildOf, ecs.Component[int]{}, ecs.Component[chan int]{}} {
		require.False(t, reflect.TypeOf(likes).ConvertibleTo(reflect.TypeOf(other)))
	}
}

func TestAddKeepsAValue(t *testing.T) {
	w, es := populate(3)
	likes.Set(w, es[0], es[1], 7)
	require.True(t, likes.Add(w, es[0], es[1]))
	require.True(t, likes.Add(w, es[0], es[2]))
	require.False(t, likes.Add(w, es[0], 0))
	require.Equal(t, map[ecs.Entity]int{es[1]: 7, es[2]: 0}, maps.Collect(likes.Targets(w, es[0])))
}

func TestACycleAcrossTwoCascadesIsDeletedWhole(t *testing.T) {
	w, es := populate(2)
	require.True(t, pairs.ChildOf.Add(w, es[0], es[1]))
	require.True(t, needs.Add(w, es[1], es[0]))
	w.Delete(es[0])
	require.Zero(t, w.Len())
}

func TestADyingParentTakesNoNewChild(t *testing.T) {
	w, es := populate(2)
	tag, adopted := ecs.NewTag("tag"), true
	tag.Add(w, es[0])
	tag.OnRemove(w, func(e ecs.Entity, _ struct{}) { adopted = pairs.ChildOf.Add(w, es[1], e) })
	w.Delete(es[0])
	require.False(t, adopted)
	require.True(t, w.Alive(es[1]))
}

func TestALoopMayRemovePairsAndDeleteItsEntity(t *testing.T) {
	w, es := populate(7)
	for i, target := range es[1:] {
		likes.Set(w, es[0], target, i+1)
	}
	var seen []int
	var heir ecs.Entity
	for target, i := range likes.Targets(w, es[0]) {
		seen = append(seen, i)
		likes.Remove(w, es[0], target)
		w.Delete(es[i+1])
		if i == 3 {
			w.Delete(es[0])
			heir = w.Spawn()
			likes.Set(w, heir, es[6], 9)
		}
	}
	require.Equal(t, []int{1, 3}, seen)
	require.Equal(t, map[ecs.Entity]int{es[6]: 9}, maps.Collect(likes.Targets(w, heir)))
	require.Equal(t, []ecs.Entity{heir}, slices.Collect(likes.Sources(w, es[6])))
}

// many is large enough that quadratic time would outlast the test's timeout.
const many = 100_000

func TestALongChainBuiltInAnyOrderNeedsNoDeepStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	shuffled := rand.New(rand.NewPCG(2, 0)).Perm(many - 1)
	forward := slices.Sorted(slices.Values(shuffled))
	backward := slices.Clone(forward)
	slices.Reverse(backward)
	for _, order := range [][]int{forward, backward, shuffled} {
		w, es := populate(many)
		for _, i := range order {
			pairs.ChildOf.Add(w, es[i+1], es[i])
		}
		require.False(t, pairs.ChildOf.Add(w, es[0], es[many-1]))
		w.Delete(es[0])
		require.Zero(t, w.Len())
	}
}

func TestOneEntityHoldsManyPairs(t *testing.T) {
	w, es := populate(many + 1)
	hub, rest := es[0], es[1:]
	for _, e := range rest {
		needs.Add(w, hub, e)
		likes.Add(w, e, hub)
	}
	require.Equal(t, rest, slices.Collect(likes.Sources(w, hub)))
	for _, e := range slices.Backward(rest[many/2:]) {
		needs.Remove(w, hub, e)
	}
	require.Equal(t, many/2, len(maps.Collect(needs.Targets(w, hub))))
	w.Delete(rest[0])
	require.Equal(t, many-1, w.Len())
	require.False(t, slices.ContainsFunc(rest, func(e ecs.Entity) bool { return w.Has(e, likes) }))
}

func TestTheSameArgumentsGiveTheSamePair(t *testing.T) {
	start := pairs.NewRelation[struct{}]("start")
	health, armour, tag := ecs.NewComponent[int]("same"), ecs.NewComponent[int]("same"), ecs.NewTag("tag")
	ids := map[ecs.ID]int{}
	for _, id := range []ecs.ID{
		likes.For(health), likes.For(&health),
		likes.For(armour), likes.For(armour),
		pairs.Of(start, health), pairs.Of(start, health),
		start.For(health), start.For(health),
		pairs.Of(start, tag), start.For(tag),
		likes.To(1), likes.To(1),
	} {
		ids[id]++
	}
	require.Equal(t, slices.Repeat([]int{2}, 6), slices.Collect(maps.Values(ids)))
	require.Panics(t, func() { likes.For(likes.To(1)) })
}

func TestNoEntityHasOrTakesTheZeroRelation(t *testing.T) {
	var zero pairs.Relation[int]
	w := ecs.NewWorld()
	a, b := w.Spawn(), w.Spawn()
	require.False(t, zero.Add(w, a, b))
	require.False(t, zero.Remove(w, a, b))
	for range zero.Targets(w, a) {
		t.Error("it has a target")
	}
	for range zero.Sources(w, b) {
		t.Error("it has a source")
	}
	require.PanicsWithValue(t, "pairs: the zero Relation has no pairs: make one with NewRelation", func() { zero.For(pairs.ChildOf) })
}
