package wire_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/wire"
)

// fewEntities gives each entity its index plus 1 as a generation, and entity 5 a global id.
type fewEntities struct{}

func (fewEntities) AppendGenerations(dst []byte, indexes []uint32) []byte {
	for _, index := range indexes {
		dst = append(dst, byte(index+1))
	}
	return dst
}

func (fewEntities) AnyIdentity() bool { return true }

func (fewEntities) Identity(index uint32) (id wire.Identity) {
	if index == 5 {
		id.Global = 9
	}
	return id
}

var oneByte = wire.Layout{{Kind: wire.Fixed, Size: 1}}

func readBack(t *testing.T, header wire.Header, sections []byte) []wire.Section {
	t.Helper()
	buf := append(header.Append(nil), sections...)
	var frame wire.Frame
	require.NoError(t, frame.Parse(append(buf, wire.End), func(wire.Subject) (wire.Shape, bool) {
		return wire.Shape{Layout: oneByte, Pairs: true, Deltas: true}, true
	}))
	return frame.Sections
}

func TestASpawnBringsTheIdentitiesOfItsEntities(t *testing.T) {
	w := wire.Writer{Entities: fewEntities{}}
	sections := readBack(t, wire.Header{Kind: wire.Full, Seq: 1}, w.AppendEntities(nil, wire.Spawn, []uint32{2, 5}))
	require.Len(t, sections, 2)
	assert.Equal(t, []uint32{3, 6}, sections[0].Generations)
	assert.Equal(t, []uint32{5}, sections[1].IDs)
	assert.Equal(t, wire.Identity{Global: 9}, wire.ReadIdentity(sections[1].Values))
	assert.Empty(t, w.AppendEntities(nil, wire.Hide, nil))
}

func TestADatagramNamesItsGenerationsAndItsBase(t *testing.T) {
	w := wire.Writer{Entities: fewEntities{}, Datagram: true}
	buf := w.BeginPairs(nil, wire.Subject{Number: 1}, wire.Delta, []uint32{4, 2})
	buf, mask := w.BeginDeltas(buf, oneByte, 1, 3)
	buf = oneByte.AppendDelta(buf, mask, 0, []byte{1}, []byte{2})

	s := readBack(t, wire.Header{Kind: wire.Datagram, Seq: 10, After: 1}, buf)[0]
	assert.Equal(t, []uint32{4}, s.IDs)
	assert.Equal(t, []uint32{2}, s.Targets)
	assert.Equal(t, []uint32{5, 3}, s.Generations)
	assert.Equal(t, uint64(7), s.Base)
	assert.Equal(t, []byte{2}, s.Values)
}
