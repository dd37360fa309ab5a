package store

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnIndexIsRetiredAtItsLastGeneration(t *testing.T) {
	var w World
	w.Spawn()
	w.generations[0] = math.MaxInt32
	last := w.At(0)
	require.True(t, w.Delete(last, nil))
	require.Equal(t, NewEntity(1, 1), w.Spawn())
	require.False(t, w.Alive(last))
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
		column.Set(column.Rows().Links.Admit(pair[0], pair[1]), struct{}{})
	}
	w.Delete(root, func(e Entity) bool { return e == spared })
	require.Equal(t, []Entity{spared, grandchild}, slices.Collect(w.Entities()))
	require.False(t, w.Has(spared, Key{Def: def}))
}
