package changelog

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/facet/facet/internal/wire"
)

// Append appends the news as the sections of a frame, and their end.
func (n *News) Append(dst []byte) []byte {
	spawned := byIndex(slices.SortedFunc(slices.Values(n.Spawned), func(a, b Entity) int {
		return cmp.Compare(a.Ref.Index(), b.Ref.Index())
	}))
	w := &wire.Writer{Entities: spawned}
	dst = w.AppendEntities(dst, wire.Destroy, indexesOf(n.Gone, func(e Entity) bool { return !e.Hidden }))
	dst = w.AppendEntities(dst, wire.Hide, indexesOf(n.Gone, func(e Entity) bool { return e.Hidden }))
	dst = w.AppendEntities(dst, wire.Spawn, indexesOf(spawned, func(Entity) bool { return true }))
	dst = w.AppendEntities(dst, wire.Own, indexesOf(n.Handed, func(e Entity) bool { return e.Owned }))
	dst = w.AppendEntities(dst, wire.Disown, indexesOf(n.Handed, func(e Entity) bool { return !e.Owned }))
	dst = appendValues(dst, w, wire.Remove, n.Removed)
	dst = appendValues(dst, w, wire.Set, n.Set)
	return append(dst, wire.End)
}

// indexesOf returns, in ascending order, the indexes of those entities that belong.
func indexesOf(all []Entity, belongs func(Entity) bool) (indexes []uint32) {
	for _, e := range all {
		if belongs(e) {
			indexes = append(indexes, e.Ref.Index())
		}
	}
	slices.Sort(indexes)
	return indexes
}

// byIndex is a frame's spawned entities, in ascending order. It implements wire.Entities.
type byIndex []Entity

func (list byIndex) find(index uint32) *Entity {
	return &list[sort.Search(len(list), func(i int) bool { return list[i].Ref.Index() >= index })]
}

func (list byIndex) AppendGenerations(dst []byte, indexes []uint32) []byte {
	for _, index := range indexes {
		dst = binary.AppendUvarint(dst, uint64(list.find(index).Ref.Generation()))
	}
	return dst
}

func (list byIndex) AnyIdentity() bool {
	return slices.ContainsFunc(list, func(e Entity) bool { return e.Identity != wire.Identity{} })
}

func (list byIndex) Identity(index uint32) wire.Identity { return list.find(index).Identity }

// item is one piece of one value.
type item struct {
	wire.Subject
	source, target uint32
	pair           bool
	data           string
}

// appendValues appends one section for each subject among the values' pieces.
func appendValues(dst []byte, w *wire.Writer, op wire.Op, values []Value) []byte {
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
		dst = appendSection(dst, w, op, items[:n])
		items = items[n:]
	}
	return dst
}

func appendSection(dst []byte, w *wire.Writer, op wire.Op, items []item) []byte {
	ends := make([]uint32, 2*len(items))
	for i, it := range items {
		ends[i] = it.source
		ends[len(items)+i] = it.target
	}
	if items[0].pair {
		dst = w.BeginPairs(dst, items[0].Subject, op, ends)
	} else {
		dst = w.BeginComponents(dst, items[0].Subject, op, ends[:len(items)])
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
