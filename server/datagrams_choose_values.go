package server

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/facet/facet/internal/core/bitset"
)

// task is the slots of a page that a player is to get.
type task struct {
	page     *page
	slots    uint64
	settled  uint64 // of an acked page: slots that the player has, as this collect would send them
	progress *progress
	weight   float64
}

// open readies a page for this collect.
func (g *page) open(seq uint64) {
	if g.asOf != seq {
		g.asOf, g.moved, g.fragments = seq, 0, g.fragments[:0]
	}
}

// findMoved marks the slots whose items have changed audience since the stream last spoke of them.
func (s *Server) findMoved() {
	for _, t := range s.tracks.pending {
		if t.placed == 0 {
			continue
		}
		s.coder.words = t.moved.Peek(s.coder.words[:0])
		for row := range s.coder.words.All() {
			if at, it := t.places.Get(row), t.items.Get(row); at.page != nil && it.told != it.now {
				at.page.open(s.seq)
				at.page.moved |= 1 << at.slot
			}
		}
	}
}

// known returns which of slots, all in audience a, a member of a has been told of.
func (s *Server) known(g *page, a *audience, slots uint64, slot uint32) (known uint64) {
	h, unsure := s.roster.players[slot].holding, slots
	if h != nil && h.lostDatagrams { // nothing is known to base a delta on
		return 0
	}
	if h == nil {
		if unsure &= g.moved; !a.changed || a.told.Has(slot) {
			known = slots &^ unsure
		}
	}
	for ; unsure != 0; unsure &= unsure - 1 {
		at := &g.slots[bits.TrailingZeros64(unsure)]
		if h != nil && s.holds(h, at.track, at.row) ||
			h == nil && s.audiences.all[at.track.items.Get(at.row).told].told.Has(slot) {
			known |= unsure & -unsure
		}
	}
	return known
}

// streaming yields the slots of the members of set that have had a full state.
func (s *Server) streaming(set bitset.Players) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		r := &s.roster
		try := func(slot uint32) bool { return !r.isSynced(slot) && r.players[slot].holding == nil || yield(slot) }
		if !set.Open {
			set.Listed.All()(try)
			return
		}
		for slot := range uint32(len(r.players)) {
			if set.Has(slot) && !try(slot) {
				return
			}
		}
	}
}

func (s *Server) offerUnreliable() {
	for _, g := range s.pager.unreliable {
		g.open(s.seq)
		for i, a := range g.class.audiences {
			for slot := range s.streaming(a.node.Value) {
				p := &s.roster.players[slot]
				slots := s.known(g, a, g.parts[i], slot)
				if last := len(p.link.tasks) - 1; last >= 0 && p.link.tasks[last].page == g {
					p.link.tasks[last].slots |= slots
				} else if slots != 0 && p.ready {
					p.link.tasks = append(p.link.tasks, task{page: g, slots: slots})
					if last < 0 {
						s.pager.busy.Add(slot)
					}
				}
			}
		}
	}
}

// noteAckedChanges gives each viewer of a changed page a progress with it. That includes those
// whom the filter leaves out just now: they may be back before the stream takes the page away.
func (s *Server) noteAckedChanges() {
	p := &s.pager
	for _, g := range p.changed {
		if g.changed = false; g.used == 0 {
			continue
		}
		a := g.class.audiences[0]
		viewers := a.node.Value
		if s.batch.sets.Reset(); a.changed {
			viewers = s.batch.sets.Or(viewers, a.told)
		}
		g.open(s.seq)
		for moved := g.moved; moved != 0; moved &= moved - 1 {
			at := &g.slots[bits.TrailingZeros64(moved)]
			viewers = s.batch.sets.Or(viewers, s.audiences.all[at.track.items.Get(at.row).told].told)
		}
		for slot := range s.streaming(viewers) {
			p.progressOf(s.roster.players[slot].link, g)
		}
	}
	p.changed = slices.Delete(p.changed, 0, len(p.changed))
}

// linger is for how many quiet collects a baseline is kept, so that the next change can be a delta.
const linger = 16

// offerAcked adds the player's pending acked values to its tasks, and drops the progress that has
// nothing left to remember.
func (s *Server) offerAcked(l *link) {
	ready, kept := s.roster.players[l.slot].ready, l.progress[:0]
	for _, v := range l.progress {
		if g := v.page; g != nil {
			if v.idle++; g.acked {
				s.offerPage(l, v, ready)
			} else if v.idle > 2 {
				v.drop()
			}
		}
		if v.page == nil {
			s.pager.recycle(v)
		} else {
			kept = append(kept, v)
		}
	}
	clear(l.progress[len(kept):])
	l.progress = kept
}

func (s *Server) offerPage(l *link, v *progress, ready bool) {
	g, a := v.page, v.page.class.audiences[0]
	g.open(s.seq)
	pending, sees := v.pending(), a.node.Value.Has(l.slot)
	switch {
	case !sees && !a.told.Has(l.slot) && g.moved == 0:
		v.drop()
	case pending == 0:
		if (!g.deltas || v.idle > linger) && (v.pass <= l.clock || l.budget == 0) {
			v.drop()
		}
	case sees && ready:
		v.idle = 0
		if known := s.known(g, a, g.used, l.slot); pending&known != 0 {
			l.tasks = append(l.tasks, task{page: g, slots: pending & known, settled: known&^pending | ^g.used, progress: v})
		}
	}
}
