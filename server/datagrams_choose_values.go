package server

import (
	"math/bits"
	"slices"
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
		g.asOf = seq
		g.moved = 0
		g.fragments = g.fragments[:0]
	}
}

// findMoved marks the slots whose items have changed audience since the stream last spoke of them.
func (dg *datagrams) findMoved() {
	for _, t := range dg.tracks.pending {
		if t.placed == 0 {
			continue
		}
		dg.words = t.moved.Peek(dg.words[:0])
		for row := range dg.words.All() {
			if at, it := t.places.Get(row), t.items.Get(row); at.page != nil && it.told != it.now {
				at.page.open(dg.seq.current)
				at.page.moved |= 1 << at.slot
			}
		}
	}
}

// known returns which of slots, all in audience a, a member of a has been told of.
func (dg *datagrams) known(g *page, a *audience, slots uint64, slot uint32) (known uint64) {
	h, unsure := dg.roster.players[slot].holding, slots
	if h != nil && h.lostDatagrams { // nothing is known to base a delta on
		return 0
	}
	if h == nil {
		unsure &= g.moved
		if !a.changed || a.told.Has(slot) {
			known = slots &^ unsure
		}
	}
	for ; unsure != 0; unsure &= unsure - 1 {
		at := &g.slots[bits.TrailingZeros64(unsure)]
		if h != nil && h.has(dg.tracks, at.track, at.row) ||
			h == nil && dg.audiences.all[at.track.items.Get(at.row).told].told.Has(slot) {
			known |= unsure & -unsure
		}
	}
	return known
}

// offerUnreliable gives each ready viewer of an unreliable page a task for it.
func (dg *datagrams) offerUnreliable() {
	for _, g := range dg.pager.unreliable {
		g.open(dg.seq.current)
		for i, a := range g.class.audiences {
			for slot := range dg.roster.withState(a.node.Value) {
				to := dg.recipients[slot]
				slots := dg.known(g, a, g.parts[i], slot)
				if last := len(to.tasks) - 1; last >= 0 && to.tasks[last].page == g {
					to.tasks[last].slots |= slots
				} else if slots != 0 && dg.roster.players[slot].ready {
					to.tasks = append(to.tasks, task{page: g, slots: slots})
					if last < 0 {
						dg.pager.busy.Add(slot)
					}
				}
			}
		}
	}
}

// noteAckedChanges gives each viewer of a changed page a progress with it. That includes those
// whom the filter leaves out just now: they may be back before the stream takes the page away.
func (dg *datagrams) noteAckedChanges() {
	p := &dg.pager
	for _, g := range p.changed {
		g.changed = false
		if g.used == 0 {
			continue
		}
		a := g.class.audiences[0]
		viewers := a.node.Value
		dg.sets.Reset()
		if a.changed {
			viewers = dg.sets.Or(viewers, a.told)
		}
		g.open(dg.seq.current)
		for moved := g.moved; moved != 0; moved &= moved - 1 {
			at := &g.slots[bits.TrailingZeros64(moved)]
			viewers = dg.sets.Or(viewers, dg.audiences.all[at.track.items.Get(at.row).told].told)
		}
		for slot := range dg.roster.withState(viewers) {
			p.progressOf(dg.recipients[slot], g)
		}
	}
	p.changed = slices.Delete(p.changed, 0, len(p.changed))
}

// linger is for how many quiet collects a baseline is kept, so that the next change can be a delta.
const linger = 16

// offerAcked adds the player's pending acked values to its tasks, and drops the progress that has
// nothing left to remember.
func (dg *datagrams) offerAcked(to *recipient) {
	ready, kept := dg.roster.players[to.slot].ready, to.progress[:0]
	for _, v := range to.progress {
		if g := v.page; g != nil {
			v.idle++
			if g.acked {
				dg.offerPage(to, v, ready)
			} else if v.idle > 2 {
				v.drop()
			}
		}
		if v.page == nil {
			dg.pager.recycle(v)
		} else {
			kept = append(kept, v)
		}
	}
	clear(to.progress[len(kept):])
	to.progress = kept
}

func (dg *datagrams) offerPage(to *recipient, v *progress, ready bool) {
	g, a := v.page, v.page.class.audiences[0]
	g.open(dg.seq.current)
	pending, sees := v.pending(), a.node.Value.Has(to.slot)
	switch {
	case !sees && !a.told.Has(to.slot) && g.moved == 0:
		v.drop()
	case pending == 0:
		if (!g.deltas || v.idle > linger) && (v.pass <= to.clock || to.budget == 0) {
			v.drop()
		}
	case sees && ready:
		v.idle = 0
		if known := dg.known(g, a, g.used, to.slot); pending&known != 0 {
			to.tasks = append(to.tasks, task{page: g, slots: pending & known, settled: known&^pending | ^g.used, progress: v})
		}
	}
}
