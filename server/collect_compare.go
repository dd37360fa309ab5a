package server

import (
	"math/bits"
	"slices"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/schema"
)

// compare finds what the synced players must be told, and empties the journal. Its work follows
// what changed: the items that were written or moved, and those of audiences whose members did.
func (s *Server) compare() {
	s.batch.reset()
	for _, a := range s.audiences.changed {
		s.compareMembers(a)
	}
	s.compareGraves()
	for _, t := range s.tracks.pending {
		s.compareWrites(t)
		s.compareMoves(t)
		t.written, t.pending = t.written[:0], false
	}
	s.tracks.pending = s.tracks.pending[:0]
}

// compareMembers gives an audience's unmoved items to those who came, and takes them from those
// who left.
func (s *Server) compareMembers(a *audience) {
	sets := &s.batch.sets
	came, left := sets.Minus(a.node.Value, a.told), sets.Minus(a.told, a.node.Value)
	s.pager.restartViewers(a, came, left)
	gain := s.newGroup(came, gained)
	var hide, remove groupID
	if a.node == a.scope {
		hide = s.newGroup(left, lost)
	} else {
		remove = s.newGroup(sets.And(left, a.scope.Value), lost)
	}
	if gain == 0 && hide == 0 && remove == 0 {
		return
	}
	for _, l := range a.items() {
		if gain == 0 && remove == 0 && l.track.index != existence {
			continue
		}
		rows := s.coder.words[:0]
		for _, w := range l.rows {
			rows = rows.AppendWord(w.Key, w.Bits&^l.track.moved.Word(w.Key))
		}
		s.coder.words = rows
		s.batch.addAll(gain, l.track, rows)
		s.batch.addAll(remove, l.track, rows)
		if l.track.index == existence {
			s.batch.addAll(hide, l.track, rows)
		}
	}
}

// compareWrites groups the written items that stayed in their audience.
func (s *Server) compareWrites(t *track) {
	b := &s.batch
	if len(t.written) == 0 {
		return
	}
	rows := s.coder.words[:0]
	if t.audiences == 1 { // no item needs looking at
		a := s.audiences.all[t.sole]
		members := a.items()[a.find(t)].rows
		for _, w := range t.written {
			rows = rows.AppendWord(w.Key, w.Bits&members.Word(w.Key)&^t.moved.Word(w.Key))
		}
		s.coder.words = rows
		b.addAll(s.writeGroup(a), t, rows)
		return
	}
	for _, w := range t.written {
		rows = rows.AppendWord(w.Key, w.Bits&^t.moved.Word(w.Key))
	}
	s.coder.words, s.coder.rows = rows, rows.AppendMembers(s.coder.rows[:0])
	s.sortWrites(t, s.coder.rows)
}

// sortWrites is a pass that counts rows by audience, and then visits the audiences in the order of
// their ids, which is roughly that of their memory.
func (s *Server) sortWrites(t *track, rows []uint32) {
	b := &s.batch
	b.byAudience = bitset.Extend(b.byAudience, len(s.audiences.all))
	ids, next := bitset.Extend(s.coder.numbers[:0], len(rows)), b.byAudience
	for i, row := range rows {
		ids[i] = uint32(t.items.Get(row).now)
	}
	for _, id := range ids {
		next[id]++
		b.seen.Add(id)
	}
	first, at := int32(len(b.rows)), int32(len(b.rows))
	// Packed values are sorted along with their rows: the column is then read once, in order,
	// rather than at random for each audience.
	size, staged := 0, len(b.values)
	if t.codec.Flat && !t.kept {
		size = t.codec.Layout.Size()
	}
	s.coder.numbers, s.coder.words = ids, b.seen.Drain(s.coder.words[:0])
	s.coder.kept = s.coder.words.AppendMembers(s.coder.kept[:0])
	for _, id := range s.coder.kept {
		bucket := b.bucket(s.writeGroup(s.audiences.all[id]), t)
		k := &b.buckets[bucket]
		k.start, k.end = at, at+next[id]
		k.values = span{staged + int(k.start-first)*size, staged + int(k.end-first)*size}
		next[id], at = k.start, k.end
	}
	sorted := slices.Grow(b.rows, len(rows))[:at]
	for i, id := range ids {
		sorted[next[id]], ids[i] = rows[i], uint32(next[id]-first)
		next[id]++
	}
	if size > 0 {
		b.values = slices.Grow(b.values, size*len(rows))[:staged+size*len(rows)]
		t.table.Spread(b.values[staged:], rows, ids)
	}
	for _, id := range s.coder.kept {
		next[id] = 0
	}
	b.rows, b.passStart = sorted, bucketID(len(b.buckets))
}

// writeGroup returns the group for the writes to an audience's items, of whatever track.
func (s *Server) writeGroup(a *audience) groupID {
	if a.writesAsOf != s.seq {
		a.writes, a.writesAsOf = 0, s.seq
		if keepers := a.told; a.mode == schema.Reliable {
			if a.changed {
				keepers = s.batch.sets.And(keepers, a.node.Value)
			}
			a.writes = s.newGroup(keepers, changed)
		}
	}
	return a.writes
}

// transition is an item's way from one audience to another.
type transition struct {
	from, to audienceID
	scope    audienceID // of its entity now
	kind     uint8
}

const (
	ofItem = iota
	ofEntity
	ofGrave // to is the entity's last audience
)

// outcome holds the groups of a transition.
type outcome struct{ gain, lose, resend, change, destroy groupID }

func (s *Server) outcomeOf(way transition) outcome {
	b := &s.batch
	o, ok := b.transitions[way]
	if ok {
		return o
	}
	had, has := s.audiences.all[way.from].told, s.audiences.all[way.to].node.Value
	var keepers, losers bitset.Players
	if way.kind != ofEntity {
		keepers = b.sets.And(had, has)
	}
	if way.kind != ofItem || way.scope != way.to { // otherwise they lose its entity too
		losers = b.sets.Minus(had, has)
	}
	switch way.kind {
	case ofGrave:
		o = outcome{destroy: s.newGroup(keepers, destroyed), lose: s.newGroup(losers, lost)}
	case ofItem:
		losers = b.sets.And(losers, s.audiences.all[way.scope].node.Value)
		o = outcome{resend: s.newGroup(keepers, gained), change: s.newGroup(keepers, changed)}
		fallthrough
	default:
		o.gain, o.lose = s.newGroup(b.sets.Minus(has, had), gained), s.newGroup(losers, lost)
	}
	if b.transitions == nil {
		b.transitions = map[transition]outcome{}
	}
	b.transitions[way] = o
	return o
}

// compareMoves groups the items that changed audience or were forced.
func (s *Server) compareMoves(t *track) {
	if t.moved.Empty() {
		return
	}
	b := &s.batch
	s.coder.words = t.moved.Drain(s.coder.words[:0])
	c := comparison{track: t, gain: discard, lose: discard}
	for _, w := range s.coder.words {
		items := t.items.Page(w.Key)
		for set := w.Bits; set != 0 && items != nil; set &= set - 1 {
			i := uint32(bits.TrailingZeros64(set)) & 63
			if it := &items[i]; it.told == 0 && c.way.from == 0 && it.now == c.way.to { // like the last
				it.told = it.now
				b.add(c.gain, w.Key<<6|i)
			} else if *it != (item{}) {
				s.compareMove(&c, w.Key<<6|i, it)
			}
		}
	}
	b.endPass()
	s.coder.words = t.forced.Drain(s.coder.words[:0])
}

// comparison is the transition of the last item of a pass, which the next one tends to share.
type comparison struct {
	track      *track
	way        transition
	outcome    outcome
	gain, lose bucketID
}

func (s *Server) compareMove(c *comparison, row uint32, it *item) {
	b, t := &s.batch, c.track
	if way := s.transitionOf(t, row, *it); way != c.way {
		c.way, c.outcome = way, s.outcomeOf(way)
		c.gain, c.lose = b.bucket(c.outcome.gain, t), b.bucket(c.outcome.lose, t)
	}
	b.add(c.gain, row)
	b.add(c.lose, row)
	if it.told != 0 && it.now != 0 && t.share != nil {
		s.compareKept(t, row, *it, c.outcome)
	}
	if it.told = it.now; it.now == 0 && t.links != nil {
		b.unpin = append(b.unpin, pin{t.links, row})
	}
}

func (s *Server) transitionOf(t *track, row uint32, it item) transition {
	switch {
	case t.index == existence:
		return transition{from: it.told, to: it.now, kind: ofEntity}
	case it.told == 0, t.links != nil && !s.world.Alive(t.links.Source(row)):
		return transition{from: it.told, to: it.now}
	}
	return transition{from: it.told, to: it.now, scope: s.seenBy(t.source(row)).id}
}

// compareKept decides what those who keep a moved item hear of it.
func (s *Server) compareKept(t *track, row uint32, it item, o outcome) {
	mode := s.audiences.all[it.now].mode
	switch {
	case t.forced.Has(row) || mode != s.audiences.all[it.told].mode:
		s.batch.add(s.batch.bucket(o.resend, t), row)
	case mode == schema.Reliable && t.written.Has(row):
		s.batch.add(s.batch.bucket(o.change, t), row)
	}
	if mode == schema.Acked {
		// A keeper may have missed the change that moving was, by not being in the new audience yet.
		s.pager.touch(t, row, s.seq, true)
	}
}

// compareGraves tells those who held a deleted entity. Only a player who would still see it
// learns that it was destroyed.
func (s *Server) compareGraves() {
	if s.graves.rows.Empty() {
		return
	}
	t := s.tracks.all[existence]
	s.coder.words = s.graves.rows.Peek(s.coder.words[:0])
	var way transition
	var destroy, hide bucketID
	for row := range s.coder.words.All() {
		g := s.graves.at.Get(row)
		if next := (transition{from: g.told, to: g.last, kind: ofGrave}); next != way {
			o := s.outcomeOf(next)
			way, destroy, hide = next, s.batch.bucket(o.destroy, t), s.batch.bucket(o.lose, t)
		}
		s.batch.add(destroy, row)
		s.batch.add(hide, row)
	}
	s.batch.endPass()
}
