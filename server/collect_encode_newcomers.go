package server

import (
	"cmp"
	"slices"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/wire"
)

// On the stream, a number with schema.Diff is predicted from its values at the last two collects. A newcomer is a
// player that got the value only at the last one. It lacks the version before that, and may not be allowed to know
// it, so it gets a chunk with no prediction.

// gain says when an item last went whole to some players, and to which.
type gain struct {
	seq   uint64
	group int // in the gainers of that collect, from 1; or severalGroups
}

const severalGroups = -1

// gainers holds copies of the players of one collect's groups that gained predicted values.
type gainers struct {
	sets  []bitset.Players
	words bitset.Sparse
}

// newcomers remembers who gained what at the last collect.
type newcomers struct {
	now, last gainers
	synced    []uint64      // as the last collect began
	caughtUp  bitset.Sparse // those whom the last collect gave a frame of their own: newcomers to everything

	rows []uint32 // scratch
}

// beginCollect makes the collect that has ended the last one.
func (n *newcomers) beginCollect(synced []uint64) {
	n.now, n.last = n.last, n.now
	n.now.sets = n.now.sets[:0]
	n.now.words = n.now.words[:0]
	n.synced = bitset.Extend(n.synced, len(synced))
	n.caughtUp = n.caughtUp[:0]
	for i, set := range synced {
		n.caughtUp = n.caughtUp.AppendWord(uint32(i), set&^n.synced[i])
		n.synced[i] = set
	}
}

// noteGain records that the collect of seq gives players the items at rows.
func (n *newcomers) noteGain(t *track, rows []uint32, players bitset.Players, seq uint64) {
	start := len(n.now.words)
	n.now.words = append(n.now.words, players.Listed...)
	players.Listed = slices.Clip(n.now.words[start:])
	n.now.sets = append(n.now.sets, players)
	for _, row := range rows {
		g := t.gains.At(row)
		g.group = len(n.now.sets)
		if g.seq == seq {
			g.group = severalGroups
		}
		g.seq = seq
	}
}

// of returns the newcomers to the items that a group of the last collect gained. Group 0 is none.
func (n *newcomers) of(group int, sets *bitset.Arena) bitset.Players {
	caughtUp := bitset.Players{Listed: n.caughtUp}
	switch group {
	case 0:
		return caughtUp
	case severalGroups:
		return bitset.Players{Open: true}
	}
	return sets.Or(caughtUp, n.last.sets[group-1])
}

// anyDiffs reports whether the batch has an item of a track with schema.Diff.
func (b *batch) anyDiffs() bool {
	for i := range b.buckets {
		if t := b.buckets[i].track; t != nil && t.diff {
			return true
		}
	}
	return false
}

// encodeDiffGroups sends the changes to predicted values. Only then does it note this collect's gains, which
// overwrite the last one's.
func (en *encoder) encodeDiffGroups(b *batch, o *outbox, synced []uint64) {
	each := func(what news, fn func(t *track, rows []uint32, players bitset.Players)) {
		for _, g := range b.groups[1:] {
			for id := g.first; id != 0 && g.news == what; id = b.buckets[id].next {
				if k := &b.buckets[id]; k.end > k.start {
					fn(k.track, b.rows[k.start:k.end], g.players)
				}
			}
		}
	}
	each(changed, func(t *track, rows []uint32, players bitset.Players) {
		if t.predicted {
			en.encodePredicted(t, rows, players, &b.sets, o, synced)
		}
	})
	each(gained, func(t *track, rows []uint32, players bitset.Players) {
		if t.predicted || t.large {
			en.newcomers.noteGain(t, rows, players, en.seq.current)
		}
	})
}

// encodePredicted encodes and routes the changes to a predicted track's rows: once for the newcomers among
// players, and once for the others.
func (en *encoder) encodePredicted(t *track, rows []uint32, players bitset.Players, sets *bitset.Arena, o *outbox, synced []uint64) {
	groupOf := func(row uint32) int {
		if g := t.gains.Get(row); g.seq == en.seq.lastCollect {
			return g.group
		}
		return 0
	}
	if len(en.newcomers.last.sets) > 0 {
		rows = append(en.newcomers.rows[:0], rows...)
		slices.SortStableFunc(rows, func(a, b uint32) int { return cmp.Compare(groupOf(a), groupOf(b)) })
		en.newcomers.rows = rows
	}
	send := func(rows []uint32, to bitset.Players, span uint64) {
		if !anySynced(to, synced) {
			return
		}
		base := basis{baseline: baseline{seq: en.seq.lastCollect}}
		if span <= wire.MaxSpan {
			base.span = uint32(span)
		}
		o.addChunk(to, synced, func(dst []byte) []byte { return en.appendValues(dst, &en.stream, t, rows, base) })
	}
	for len(rows) > 0 {
		group, n := groupOf(rows[0]), 1
		for n < len(rows) && groupOf(rows[n]) == group {
			n++
		}
		recent := en.newcomers.of(group, sets)
		send(rows[:n], sets.And(players, recent), 0)
		send(rows[:n], sets.Minus(players, recent), en.seq.lastCollect-en.seq.collectBefore)
		rows = rows[n:]
	}
}

func anySynced(players bitset.Players, synced []uint64) bool {
	if !players.Open {
		return slices.ContainsFunc(players.Listed, func(w bitset.Word) bool { return w.Bits&synced[w.Key] != 0 })
	}
	for i, set := range synced {
		if set&^players.Listed.Word(uint32(i)) != 0 {
			return true
		}
	}
	return false
}

// addChunk routes what encode appends to those of players who are synced.
func (o *outbox) addChunk(players bitset.Players, synced []uint64, encode func(dst []byte) []byte) {
	chunks := &o.narrow
	if players.Open {
		chunks = &o.wide
	}
	start := len(*chunks)
	*chunks = encode(*chunks)
	if len(*chunks) > start {
		o.route(span{start, len(*chunks)}, players, synced)
	}
}

// oldestStreamBase returns the sequence number from which on the stream needs the track's versions.
func (t *track) oldestStreamBase(q *sequence) uint64 {
	if t.predicted {
		return q.collectBefore
	}
	return q.lastCollect
}
