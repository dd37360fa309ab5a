package server

import (
	"encoding/binary"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/wire"
)

// header starts a buffer of the collect or GetFull that is under way.
func (s *Server) header(kind wire.Kind) wire.Header {
	return wire.Header{Kind: kind, Epoch: s.cfg.Epoch, Seq: s.seq, Tick: s.tick}
}

// news is what a section tells about its items.
type news uint8

const (
	gained  news = iota // here they are, whole
	changed             // they have new values
	lost                // they are gone from view
	destroyed
)

// appendNews appends the stream's sections for the items at rows, which ascend.
func (s *Server) appendNews(dst []byte, t *track, rows []uint32, what news) []byte {
	switch {
	case len(rows) == 0:
		return dst
	case t.index == existence && what == gained:
		dst = wire.AppendIDs(t.subject.AppendTag(dst, wire.Spawn), rows)
		return s.appendIdentities(s.world.AppendGenerations(dst, rows), rows)
	case t.share == nil:
		ops := [...][destroyed + 1]wire.Op{
			existence: {lost: wire.Hide, destroyed: wire.Destroy},
			ownership: {gained: wire.Own, lost: wire.Disown},
		}
		return wire.AppendIDs(t.subject.AppendTag(dst, ops[t.index][what]), rows)
	case what == lost:
		return s.appendNames(dst, t, wire.Remove, rows, false)
	case what == changed && t.delta:
		return s.appendValues(dst, t, rows, s.lastCollect, false)
	}
	return s.appendValues(dst, t, rows, 0, false)
}

// appendNames starts a section: its tag, and which items it is about.
func (s *Server) appendNames(dst []byte, t *track, op wire.Op, rows []uint32, datagram bool) []byte {
	dst = t.subject.AppendTag(dst, op)
	if t.links == nil {
		dst = wire.AppendIDs(dst, rows)
	} else {
		ends := s.coder.numbers[:0]
		for _, row := range rows {
			ends = append(ends, t.links.Source(row).Index())
		}
		for _, row := range rows {
			ends = append(ends, t.links.Target(row).Index())
		}
		dst = binary.AppendUvarint(dst, uint64(len(rows)))
		dst = wire.AppendSteps(wire.AppendSteps(dst, ends[:len(rows)]), ends[len(rows):])
		s.coder.numbers, rows = ends, ends
	}
	if datagram {
		dst = s.world.AppendGenerations(dst, rows)
	}
	return dst
}

// appendValues appends the values at rows: as deltas against those as of base where the track
// still has them, and otherwise whole.
func (s *Server) appendValues(dst []byte, t *track, rows []uint32, base uint64, datagram bool) []byte {
	if t.kept {
		return s.appendKept(dst, t, rows, base, datagram)
	}
	dst = s.appendNames(dst, t, wire.Set, rows, datagram)
	if t.codec.Flat {
		return t.table.Gather(dst, rows)
	}
	for _, row := range rows {
		dst, _ = t.codec.Append(dst, t.table.Value(row)) // a total codec cannot fail
	}
	return dst
}

func (s *Server) appendKept(dst []byte, t *track, rows []uint32, base uint64, datagram bool) []byte {
	whole, deltas := s.coder.kept[:0], s.coder.deltas[:0]
	for _, row := range rows {
		history := t.history.At(row)
		if _, ok := history.At(base); ok {
			deltas = append(deltas, row)
		} else if !history.Empty() {
			whole = append(whole, row)
		}
	}
	s.coder.kept, s.coder.deltas = whole, deltas
	if len(whole) > 0 {
		dst = s.appendNames(dst, t, wire.Set, whole, datagram)
		for _, row := range whole {
			dst = append(dst, t.history.At(row).Newest()...)
		}
	}
	if len(deltas) == 0 {
		return dst
	}
	if dst = s.appendNames(dst, t, wire.Delta, deltas, datagram); datagram {
		dst = binary.AppendUvarint(dst, s.seq-base)
	}
	mask := len(dst)
	dst = append(dst, make([]byte, t.codec.Layout.MaskSize(len(deltas)))...)
	for i, row := range deltas {
		history := t.history.At(row)
		old, _ := history.At(base)
		dst = t.codec.Layout.AppendDelta(dst, mask, i, old, history.Newest())
	}
	return dst
}

// encodeGroups encodes each group once, and routes the chunk to its players.
func (s *Server) encodeGroups() {
	b, o := &s.batch, &s.outbox
	o.reset(len(s.roster.players), s.header(wire.Update))
	for i := 1; i < len(b.groups); i++ {
		g := &b.groups[i]
		chunks := &o.narrow
		if g.players.Open {
			chunks = &o.wide
		}
		start := len(*chunks)
		for id := g.first; id != 0; id = b.buckets[id].next {
			k := &b.buckets[id]
			if rows := b.rows[k.start:k.end]; k.values.size() > 0 {
				*chunks = appendChunk(s.appendNames(*chunks, k.track, wire.Set, rows, false), b.values[k.values.start:k.values.end])
			} else {
				*chunks = s.appendNews(*chunks, k.track, rows, g.news)
			}
		}
		if len(*chunks) > start {
			o.route(span{start, len(*chunks)}, g.players, s.roster.synced)
		}
	}
	if len(o.wide) > 0 {
		copy(o.due, s.roster.synced)
	}
}

// coder is scratch memory for encoding.
type coder struct {
	value                       []byte
	words                       bitset.Sparse
	rows, kept, deltas, numbers []uint32
}

// appendIdentities appends the Identify section for the entities at rows, if any has a name.
func (s *Server) appendIdentities(dst []byte, rows []uint32) []byte {
	if len(s.entities.named) == 0 {
		return dst
	}
	named := s.coder.kept[:0]
	for _, row := range rows {
		if _, ok := s.entities.named[row]; ok {
			named = append(named, row)
		}
	}
	if s.coder.kept = named; len(named) == 0 {
		return dst
	}
	dst = wire.AppendIDs(wire.Subject{}.AppendTag(dst, wire.Identify), named)
	for _, row := range named {
		dst = s.identityAt(row).Append(dst)
	}
	return dst
}
