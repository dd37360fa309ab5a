package store

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReservedIndexIsNeitherAliveNorReusedUntilItIsFreed(t *testing.T) {
	w := NewView()
	reserved := w.Reserve()
	other := w.Spawn()
	require.NotEqual(t, reserved.Index(), other.Index())
	require.False(t, w.Alive(reserved))
	require.Equal(t, []Entity{other}, slices.Collect(w.Entities()))
	require.Equal(t, 1, w.Len())

	w.Unreserve(reserved)
	require.Equal(t, NewEntity(reserved.Index(), reserved.Generation()+1), w.Spawn())
	require.Equal(t, 2, w.Len())
}

func TestAnIndexIsRetiredAtItsLastGeneration(t *testing.T) {
	for last, w := range map[int32]*World{1<<30 - 1: {}, math.MaxInt32: NewView()} {
		first := w.Spawn()
		w.generations[0] = last - 1
		require.True(t, w.Delete(w.At(0), nil))
		e := w.Spawn()
		require.Equal(t, NewEntity(0, uint32(last)), e)
		require.Equal(t, first.OfView(), e.OfView())
		require.True(t, w.Delete(e, nil))
		require.Equal(t, NewEntity(1, first.Generation()), w.Spawn())
		require.False(t, w.Alive(e))
	}
}

func TestAWorldKnowsWhatItSpawned(t *testing.T) {
	world, view := new(World), NewView()
	for w, other := range map[*World]*World{world: view, view: world} {
		e := w.Spawn()
		require.True(t, w.Spawned(e))
		w.Delete(e, nil)
		require.True(t, w.Spawned(e))
		require.False(t, other.Spawned(e))
		for _, never := range []Entity{0, e + 1, e + 1<<32} {
			require.False(t, w.Spawned(never))
		}
	}
	require.Equal(t, "0v2 view:0v2", world.Spawn().String()+" "+view.Spawn().String())
}

func TestGatherAndScatterMatchValueByValueCopies(t *testing.T) {
	var from, to World
	def := NewDef[uint32]("n")
	var rows []uint32
	var want []byte
	for row := range uint32(300) {
		from.Spawn()
		to.Spawn()
		ColumnOf[uint32](&from, def).Set(row, row*7)
		if row != 3 && row != 191 { // pages with a hole, whole pages and a part of one
			rows, want = append(rows, row), binary.NativeEndian.AppendUint32(want, row*7)
		}
	}
	require.Equal(t, want, from.Table(def).Gather(nil, rows))

	rows[0] = SkipRow
	to.Table(def).Scatter(rows, want)
	require.Equal(t, rows[1:], slices.Collect(to.Table(def).Rows().All()))
	require.Equal(t, want[4:], to.Table(def).Gather(nil, rows[1:]))
}

func TestACascadeStopsAtASparedEntity(t *testing.T) {
	var w World
	def := NewDef[struct{}]("child")
	def.IsRelation, def.Cascade = true, true
	column := ColumnOf[struct{}](&w, def)
	root, child, spared, grandchild := w.Spawn(), w.Spawn(), w.Spawn(), w.Spawn()
	for _, pair := range [][2]Entity{{child, root}, {spared, root}, {grandchild, spared}} {
		column.Set(column.Rows().Pairs.Admit(pair[0], pair[1]), struct{}{})
	}
	w.Delete(root, func(e Entity) bool { return e == spared })
	require.Equal(t, []Entity{spared, grandchild}, slices.Collect(w.Entities()))
	require.False(t, w.Has(spared, Key{Def: def}))
}
