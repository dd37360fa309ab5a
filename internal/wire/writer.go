package wire

import "encoding/binary"

// Entities tells a Writer about the entities that its sections name by index.
type Entities interface {
	// AppendGenerations appends the generation of each entity, as a uvarint.
	AppendGenerations(dst []byte, indexes []uint32) []byte
	// AnyIdentity reports whether some entity may have an Identity. If none does, none is asked for.
	AnyIdentity() bool
	// Identity returns an entity's global and custom ids, or zero.
	Identity(index uint32) Identity
}

// Writer lays out the sections that Frame.Parse reads. A buffer is a Header, sections in any order,
// and End. Every section that Facet makes, for a player or for a file, comes from a Writer.
type Writer struct {
	Entities Entities
	// Datagram is set for the sections of a datagram. That may arrive late, so it names the
	// generations of its entities and the bases of its deltas.
	Datagram bool

	identified []uint32 // scratch
}

// AppendEntities appends a whole section about the entities with these indexes, which ascend, or
// nothing if there are none. op is not Identify: a Spawn brings that section with it where needed.
func (w *Writer) AppendEntities(dst []byte, op Op, indexes []uint32) []byte {
	if len(indexes) == 0 {
		return dst
	}
	dst = AppendIDs(Subject{}.AppendTag(dst, op), indexes)
	if op != Spawn {
		return dst
	}
	dst = w.Entities.AppendGenerations(dst, indexes)
	if w.Entities.AnyIdentity() {
		dst = w.appendIdentities(dst, indexes)
	}
	return dst
}

func (w *Writer) appendIdentities(dst []byte, indexes []uint32) []byte {
	w.identified = w.identified[:0]
	for _, index := range indexes {
		if w.Entities.Identity(index) != (Identity{}) {
			w.identified = append(w.identified, index)
		}
	}
	dst = w.AppendEntities(dst, Identify, w.identified)
	for _, index := range w.identified {
		dst = w.Entities.Identity(index).Append(dst)
	}
	return dst
}

// BeginComponents starts a section about a component of one or more entities, whose indexes ascend.
// A Remove is then complete. After a Set the caller appends each encoded value, and after a Delta it
// calls BeginDeltas.
func (w *Writer) BeginComponents(dst []byte, s Subject, op Op, indexes []uint32) []byte {
	dst = AppendIDs(s.AppendTag(dst, op), indexes)
	if w.Datagram {
		dst = w.Entities.AppendGenerations(dst, indexes)
	}
	return dst
}

// BeginPairs is BeginComponents for pairs, in any order. ends has the index of each pair's source,
// and then that of each pair's target.
func (w *Writer) BeginPairs(dst []byte, s Subject, op Op, ends []uint32) []byte {
	count := len(ends) / 2
	dst = binary.AppendUvarint(s.AppendTag(dst, op), uint64(count))
	dst = AppendSteps(dst, ends[:count])
	dst = AppendSteps(dst, ends[count:])
	if w.Datagram {
		dst = w.Entities.AppendGenerations(dst, ends)
	}
	return dst
}

// BeginDeltas goes on with a Delta section of count values, whose bases are age sequence numbers old.
// The caller then appends each with Layout.AppendDelta, which takes mask.
func (w *Writer) BeginDeltas(dst []byte, l Layout, count int, age uint64) (grown []byte, mask int) {
	if w.Datagram {
		dst = binary.AppendUvarint(dst, age)
	}
	return append(dst, make([]byte, l.MaskSize(count))...), len(dst)
}
