package changelog

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/facet/facet/internal/wire"
)

// Append appends the news as the sections of a frame, and their end.
func (n *News) Append(dst []byte) []byte {
	dst = appendEntities(dst, wire.Destroy, n.Gone, func(e Entity) bool { return !e.Hidden })
	dst = appendEntities(dst, wire.Hide, n.Gone, func(e Entity) bool { return e.Hidden })
	dst = appendEntities(dst, wire.Spawn, n.Spawned, func(Entity) bool { return true })
	dst = appendEntities(dst, wire.Identify, n.Spawned, func(e Entity) bool { return e.Identity != wire.Identity{} })
	dst = appendEntities(dst, wire.Own, n.Handed, func(e Entity) bool { return e.Owned })
	dst = appendEntities(dst, wire.Disown, n.Handed, func(e Entity) bool { return !e.Owned })
	return append(appendValues(appendValues(dst, wire.Remove, n.Removed), wire.Set, n.Set), wire.End)
}

func appendEntities(dst []byte, op wire.Op, all []Entity, belongs func(Entity) bool) []byte {
	list := slices.DeleteFunc(slices.Clone(all), func(e Entity) bool { return !belongs(e) })
	if len(list) == 0 {
		return dst
	}
	slices.SortFunc(list, func(a, b Entity) int { return cmp.Compare(a.Ref.Index(), b.Ref.Index()) })
	ids := make([]uint32, len(list))
	for i, e := range list {
		ids[i] = e.Ref.Index()
	}
	dst = wire.AppendIDs(wire.Subject{}.AppendTag(dst, op), ids)
	for _, e := range list {
		switch op {
		case wire.Spawn:
			dst = binary.AppendUvarint(dst, uint64(e.Ref.Generation()))
		case wire.Identify:
			dst = e.Identity.Append(dst)
		}
	}
	return dst
}

// item is one piece of one value.
type item struct {
	wire.Subject
	source, target uint32
	pair           bool
	data           string
}

func appendValues(dst []byte, op wire.Op, values []Value) []byte {
	items := make([]item, 0, len(values))
	for _, v := range values {
		for _, p := range v.Pieces {
			subject := wire.Subject{Number: v.Entry.Number, Fields: p.Fields}
			items = append(items, item{subject, v.Source.Index(), v.Target.Index(), v.Entry.Def.IsRelation, p.Data})
		}
	}
	slices.SortStableFunc(items, func(a, b item) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Fields, b.Fields), cmp.Compare(a.source, b.source))
	})
	for len(items) > 0 {
		n := 1
		for n < len(items) && items[n].Subject == items[0].Subject {
			n++
		}
		dst, items = appendSection(dst, op, items[:n]), items[n:]
	}
	return dst
}

func appendSection(dst []byte, op wire.Op, items []item) []byte {
	sources, targets := make([]uint32, len(items)), make([]uint32, len(items))
	for i, it := range items {
		sources[i], targets[i] = it.source, it.target
	}
	if dst = items[0].AppendTag(dst, op); items[0].pair {
		dst = wire.AppendSteps(wire.AppendSteps(binary.AppendUvarint(dst, uint64(len(items))), sources), targets)
	} else {
		dst = wire.AppendIDs(dst, sources)
	}
	if op == wire.Set {
		for _, it := range items {
			dst = append(dst, it.data...)
		}
	}
	return dst
}

// Stream numbers frames, as a server would for one player. The first must be a full state.
type Stream struct {
	epoch uint32
	seq   uint64
}

// NewStream returns a stream with an epoch of its own, so that a client may have had another before.
func NewStream() *Stream { return &Stream{epoch: rand.Uint32()} }

// Next returns the next frame, a Restart or an Update, with these sections.
func (s *Stream) Next(kind wire.Kind, tick uint64, sections []byte) []byte {
	s.seq++
	return s.Again(kind, tick, sections)
}

// Again returns a frame that stands in for the last one, for a client that needs another kind.
func (s *Stream) Again(kind wire.Kind, tick uint64, sections []byte) []byte {
	header := wire.Header{Kind: kind, Epoch: s.epoch, Seq: s.seq, After: s.seq - 1, Tick: tick}
	return append(header.Append(make([]byte, 0, wire.MaxHeader+len(sections))), sections...)
}
