package server

import (
	"math/bits"

	"github.com/facet/facet/internal/bitset"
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
	for _, l := range a.lists {
		rows := s.coder.words[:0]
		for _, w := range l.rows {
			if w.Bits &^= l.track.moved.Word(w.Key); w.Bits != 0 {
				rows = append(rows, w)
			}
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
	b.byAudience = bitset.Extend(b.byAudience, len(s.audiences.all))
	entries, byAudience := b.entries, b.byAudience
	for _, w := range t.written {
		items := t.items.Page(w.Key)
		if items == nil {
			continue
		}
		for set := w.Bits &^ t.moved.Word(w.Key); set != 0; set &= set - 1 {
			i := bits.TrailingZeros64(set) & 63
			k := byAudience[items[i].now]
			if k == 0 {
				k = s.writeBucket(t, items[i].now)
			}
			if k != discard {
				entries = append(entries, entry{w.Key<<6 | uint32(i), k})
			}
		}
	}
	b.entries = entries
	b.endPass()
	for _, id := range b.seen {
		byAudience[id] = 0
	}
	b.seen = b.seen[:0]
}

func (s *Server) writeBucket(t *track, id audienceID) bucketID {
	b, a := &s.batch, s.audiences.all[id]
	if a.writesAsOf != s.seq {
		a.writes, a.writesAsOf = 0, s.seq
		if keepers := a.told; a.mode == schema.Reliable {
			if a.changed {
				keepers = b.sets.And(keepers, a.node.Value)
			}
			a.writes = s.newGroup(keepers, changed)
		}
	}
	b.seen = append(b.seen, id)
	b.byAudience[id] = b.bucket(a.writes, t)
	return b.byAudience[id]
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
	keepers, losers := b.sets.And(had, has), b.sets.Minus(had, has)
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
	var way transition
	var o outcome
	for row := range s.coder.words.All() {
		it := t.items.Get(row)
		if it == (item{}) {
			continue
		}
		if next := s.transitionOf(t, row, it); next != way {
			way, o = next, s.outcomeOf(next)
		}
		b.add(o.gain, t, row)
		b.add(o.lose, t, row)
		if it.told != 0 && it.now != 0 && t.share != nil {
			s.compareKept(t, row, it, o)
		}
		s.audiences.retain(it.now)
		s.audiences.release(it.told)
		if t.items.At(row).told = it.now; it.now == 0 && t.links != nil {
			b.unpin = append(b.unpin, pin{t.links, row})
		}
	}
	b.endPass()
	s.coder.words = t.forced.Drain(s.coder.words[:0])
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
		s.batch.add(o.resend, t, row)
	case mode == schema.Reliable && t.written.Has(row):
		s.batch.add(o.change, t, row)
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
	var o outcome
	for row := range s.coder.words.All() {
		g := s.graves.at.At(row)
		if next := (transition{from: g.told, to: g.last, kind: ofGrave}); next != way {
			way, o = next, s.outcomeOf(next)
		}
		s.batch.add(o.destroy, t, row)
		s.batch.add(o.lose, t, row)
	}
	s.batch.endPass()
}

// buryGraves lets go of what was needed only to encode this collect's removals.
func (s *Server) buryGraves() {
	s.coder.words = s.graves.rows.Drain(s.coder.words[:0])
	for row := range s.coder.words.All() {
		g := s.graves.at.At(row)
		s.audiences.release(g.told)
		s.audiences.release(g.last)
	}
	for _, p := range s.batch.unpin {
		p.links.Unpin(p.row)
	}
	s.batch.unpin = s.batch.unpin[:0]
}
