package server

import (
	"encoding/binary"
	"fmt"

	"github.com/facet/facet/internal/wire"
)

func (s *Server) fitsDatagram(t *track, row uint32) bool {
	size, room := s.valueSize(t, row), s.datagramRoom(t, row)
	if size > room && !t.tooLarge.Has(row) {
		t.tooLarge.Add(row)
		s.report(s.describe(t, row, fmt.Errorf("%w: %d bytes where %d fit, so it travels on the stream", ErrTooLarge, size, room)))
	}
	return size <= room
}

// datagramRoom returns the bytes that are left for the value at row in a datagram of its own.
func (s *Server) datagramRoom(t *track, row uint32) int {
	var tag [2 * binary.MaxVarintLen64]byte
	names := wire.UvarintSize(uint64(row)+1) + wire.UvarintSize(uint64(s.world.At(t.source(row)).Generation()))
	if t.links != nil {
		names = 4 * binary.MaxVarintLen32
	}
	const count = 1
	return s.cfg.MaxDatagram - wire.DatagramOverhead(s.cfg.Epoch) - len(t.subject.AppendTag(tag[:0], wire.Set)) - count - names
}

func (s *Server) valueSize(t *track, row uint32) int {
	if !t.kept {
		return t.codec.Layout.Size()
	}
	if history := t.history.At(row); !history.Empty() {
		return len(history.Newest())
	}
	return 0
}
