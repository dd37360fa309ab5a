package bitset_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/core/bitset"
)

type model map[uint32]bool

func (m model) members() []uint32 {
	return slices.Sorted(func(yield func(uint32) bool) {
		for n, in := range m {
			if in && !yield(n) {
				return
			}
		}
	})
}

// pick clusters at the edges of words, with holes between them, so that words fill and empty.
func pick(rng *rand.Rand) uint32 {
	return []uint32{0, 1, 2, 5, 63, 64, 200}[rng.IntN(7)]*64 + []uint32{0, 1, 63}[rng.IntN(3)]
}

func randomSet(rng *rand.Rand) (s bitset.Sparse) {
	for range rng.IntN(10) {
		s.Put(pick(rng), true)
	}
	return s
}

func requireSet(t *testing.T, want model, got bitset.Sparse) {
	t.Helper()
	members := want.members()
	require.Equal(t, members, slices.Collect(got.All()))
	require.Equal(t, len(members), got.Len())
	require.Equal(t, append([]uint32{9}, members...), got.AppendMembers([]uint32{9}))
	require.False(t, slices.ContainsFunc(got, func(w bitset.Word) bool { return w.Bits == 0 }), "a zero word")
}

func TestSparseMatchesAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	var set, scratch bitset.Sparse
	want := model{}
	for step := range 2000 {
		n, member := pick(rng), rng.IntN(3) == 0
		require.Equal(t, want[n], set.Has(n))
		require.Equal(t, want[n] != member, set.Put(n, member))
		want[n] = member
		if step%50 == 0 {
			other := randomSet(rng)
			set.Include(other, &scratch)
			for n := range other.All() {
				want[n] = true
			}
		}
		requireSet(t, want, set)
	}
}

func TestMergeKeepsTheChosenRegions(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for i := range 1000 {
		a, b, keep, want := randomSet(rng), randomSet(rng), bitset.Regions(i%8), model{}
		for n := range b.All() {
			want[n] = keep&bitset.OnlySecond != 0
		}
		for n := range a.All() {
			if want[n] = keep&bitset.OnlyFirst != 0; b.Has(n) {
				want[n] = keep&bitset.Both != 0
			}
		}
		requireSet(t, want, bitset.Merge(nil, a, b, keep))
	}
}

func TestOpenAndClosedPlayersObeyBooleanLogic(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	var arena bitset.Arena
	for range 500 {
		p := bitset.Players{Listed: randomSet(rng), Open: rng.IntN(2) == 0}
		q := bitset.Players{Listed: randomSet(rng), Open: rng.IntN(2) == 0}
		arena.Reset()
		and, or, minus := arena.And(p, q), arena.Or(p, q), arena.Minus(p, q)
		for range 30 {
			n := pick(rng)
			x, y := p.Has(n), q.Has(n)
			require.Equal(t, [4]bool{x && y, x || y, x && !y, !x}, [4]bool{and.Has(n), or.Has(n), minus.Has(n), p.Not().Has(n)})
		}
		require.True(t, arena.Minus(p, p).Empty())
		var own bitset.Players
		own.Copy(and)
		arena.Reset()
		arena.Or(p, q) // overwrites and
		require.True(t, own.Equal(arena.And(q, p)))
	}
}

func TestMarksMatchAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	var marks bitset.Marks
	want := model{}
	for range 2000 {
		n := pick(rng)
		require.Equal(t, want[n], marks.Has(n))
		switch op := rng.IntN(20); {
		case op == 0:
			requireSet(t, want, marks.Drain(nil))
			require.True(t, marks.Empty())
			clear(want)
		case op < 8:
			marks.Remove(n)
			delete(want, n)
		default:
			marks.Add(n)
			want[n] = true
		}
		requireSet(t, want, marks.Peek(nil))
	}
}

func TestGridMatchesAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	var grid bitset.Grid
	want := [5]map[int]bool{{}, {}, {}, {}, {}}
	for range 2000 {
		row, column := rng.Uint32N(5), int(pick(rng))
		if rng.IntN(2) == 0 {
			grid.Add(row, column)
			want[row][column] = true
		} else {
			grid.Remove(row, column)
			delete(want[row], column)
		}
		row = rng.Uint32N(5)
		require.Equal(t, slices.Sorted(maps.Keys(want[row])), slices.Collect(grid.Row(row)))
	}
}

func TestPagedTakesMemoryWhereWrittenAndNeverMoves(t *testing.T) {
	var paged bitset.Paged[int]
	first := paged.At(3)
	*first = 7
	*paged.At(10_000) = 8
	require.Same(t, first, paged.At(3))
	require.Equal(t, []int{7, 8, 0, 0}, []int{paged.Get(3), paged.Get(10_000), paged.Get(5000), paged.Get(1 << 31)})
	require.Nil(t, paged.Page(5000/64))
}
