package server

import (
	"slices"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
)

// groupID is 0 for a group that no synced player is in.
type groupID int32

// bucketID is 0 for none, and discard for the bucket of group 0.
type bucketID int32

const discard bucketID = 1

// group is the items about which one set of players gets the same news: one chunk.
type group struct {
	players     bitset.Players
	news        news
	first, last bucketID
}

// bucket is a group's items of one track: one section.
type bucket struct {
	track      *track
	start, end int32 // in batch.rows
	next       bucketID
	values     span // in batch.values, if they are there
}

type entry struct {
	row    uint32
	bucket bucketID
}

// batch sorts a collect's items into groups. Items come in passes, each over ascending rows of
// one track, and a counting sort keeps that order.
type batch struct {
	groups  []group
	crowds  int // how many of the groups are for a crowd
	buckets []bucket
	rows    []uint32
	values  []byte
	sets    bitset.Arena

	entries   []entry
	passStart bucketID

	transitions map[transition]outcome
	byAudience  []int32 // a count of writes, and then a place in rows
	seen        bitset.Marks
	unpin       []pin // pairs that nobody holds once their removal is encoded
}

type pin struct {
	pairs *store.PairRows
	row   uint32
}

func (b *batch) reset() {
	b.groups = append(b.groups[:0], group{})
	b.buckets = append(b.buckets[:0], bucket{}, bucket{})
	b.crowds = 0
	b.rows = b.rows[:0]
	b.values = b.values[:0]
	b.passStart = discard + 1
	b.sets.Reset()
	if len(b.transitions) > 0 {
		clear(b.transitions)
	}
}

// bucket returns the group's bucket in the present pass.
func (b *batch) bucket(id groupID, t *track) bucketID {
	if id == 0 {
		return discard
	}
	g := &b.groups[id]
	if g.last < b.passStart {
		added := bucketID(len(b.buckets))
		b.buckets = append(b.buckets, bucket{track: t})
		if g.last == 0 {
			g.first = added
		} else {
			b.buckets[g.last].next = added
		}
		g.last = added
	}
	return g.last
}

func (b *batch) add(to bucketID, row uint32) {
	if to != discard {
		b.entries = append(b.entries, entry{row, to})
	}
}

// addAll is a whole pass that puts rows in one group.
func (b *batch) addAll(id groupID, t *track, rows bitset.Sparse) {
	if id == 0 || len(rows) == 0 {
		return
	}
	start := len(b.rows)
	b.rows = rows.AppendMembers(b.rows)
	k := b.bucket(id, t)
	b.buckets[k].start = int32(start)
	b.buckets[k].end = int32(len(b.rows))
	b.passStart = k + 1
}

// endPass moves the pass's rows into their buckets.
func (b *batch) endPass() {
	buckets, at := b.buckets, int32(len(b.rows))
	rows := slices.Grow(b.rows, len(b.entries))[:int(at)+len(b.entries)]
	if int(b.passStart) == len(buckets)-1 { // one bucket: nothing to sort
		buckets[b.passStart].start = at
		buckets[b.passStart].end = int32(len(rows))
		for i, e := range b.entries {
			rows[int(at)+i] = e.row
		}
	} else {
		for _, e := range b.entries {
			buckets[e.bucket].end++
		}
		for i := int(b.passStart); i < len(buckets); i++ {
			k := &buckets[i]
			count := k.end
			k.start = at
			k.end = at
			at += count
		}
		for _, e := range b.entries {
			k := &buckets[e.bucket]
			rows[k.end] = e.row
			k.end++
		}
	}
	b.rows = rows
	b.entries = b.entries[:0]
	b.passStart = bucketID(len(buckets))
}

// unpinPairs lets go of the pairs that were kept only to encode their removal.
func (b *batch) unpinPairs() {
	for _, p := range b.unpin {
		p.pairs.Unpin(p.row)
	}
	b.unpin = b.unpin[:0]
}
