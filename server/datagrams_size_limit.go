package server

import (
	"encoding/binary"

	"github.com/facet/facet/internal/wire"
)

// maxNaming bounds the bytes of a section of one value that are not the value: a tag with fields, a
// count, and the indexes and generations of a pair's ends.
const maxNaming = 2*binary.MaxVarintLen64 + 1 + 4*binary.MaxVarintLen32

// fits reports whether the value at row can go in a datagram.
func (dg *datagrams) fits(t *track, row uint32) bool {
	size := t.valueSize(row)
	return size+maxNaming+wire.DatagramOverhead(dg.seq.epoch) <= dg.maxDatagram || size <= dg.room(t, row)
}

// room returns the bytes that are left for the value at row in a datagram of its own.
func (dg *datagrams) room(t *track, row uint32) int {
	var tag [2 * binary.MaxVarintLen64]byte
	names := wire.UvarintSize(uint64(row)+1) + wire.UvarintSize(uint64(dg.world.At(t.source(row)).Generation()))
	if t.pairs != nil {
		names = 4 * binary.MaxVarintLen32
	}
	const count = 1
	return dg.maxDatagram - wire.DatagramOverhead(dg.seq.epoch) - len(t.subject.AppendTag(tag[:0], wire.Set)) - count - names
}

// valueSize returns the bytes of the value at row, or 0 if its codec failed.
func (t *track) valueSize(row uint32) int {
	if !t.kept {
		return t.codec.Layout.Size()
	}
	if history := t.history.At(row); !history.Empty() {
		return len(history.data())
	}
	return 0
}
