package server

import (
	"slices"

	"github.com/facet/facet/internal/core/bitset"
)

// cohort is some slots of a page, which a player has as they were at seq.
type cohort struct {
	slots uint64
	seq   uint64
	// acked is set if the player said so, which makes seq a base for deltas. Otherwise the
	// values are with it or on their way on the stream.
	acked bool
}

// progress is how far one player is with one page. It exists only while there is something to
// remember: without one, the player has the page as of the last datagram collect.
type progress struct {
	page *page // nil once it is dropped
	slot uint32
	life uint64 // counts the record's uses, so that a late acknowledgement cannot reach a later one

	cohorts []cohort // of an acked page; together they cover every slot
	idle    int      // collects with nothing to send

	pass  float64 // under a budget: its place in the queue
	round uint64  // the slots that have had their turn
	cut   uint64  // those of round whose entity is too large for one datagram, and has more to go
}

func (g *page) findViewer(slot uint32) (int, bool) {
	low, high := 0, len(g.viewers)
	for low < high {
		if mid := int(uint(low+high) >> 1); g.viewers[mid].slot < slot {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low, low < len(g.viewers) && g.viewers[low].slot == slot
}

// progressOf returns a recipient's progress with g, and starts one if need be.
func (p *pager) progressOf(to *recipient, g *page) *progress {
	i, ok := g.findViewer(to.slot)
	if ok {
		return g.viewers[i]
	}
	var v *progress
	if last := len(p.spare) - 1; last >= 0 {
		v = p.spare[last]
		p.spare = p.spare[:last]
	} else {
		v = new(progress)
	}
	*v = progress{
		page: g, slot: to.slot, life: v.life + 1, pass: to.clock,
		cohorts: append(v.cohorts[:0], cohort{slots: ^uint64(0), seq: max(p.previous(), to.since)}),
	}
	g.viewers = slices.Insert(g.viewers, i, v)
	to.progress = append(to.progress, v)
	p.busy.Add(to.slot)
	return v
}

// drop takes v off its page. Its recipient recycles it.
func (v *progress) drop() {
	if g := v.page; g != nil {
		i, _ := g.findViewer(v.slot)
		g.viewers = slices.Delete(g.viewers, i, i+1)
		v.page = nil
	}
}

// maxSpare bounds the progress records that are kept for reuse.
const maxSpare = 1 << 14

func (p *pager) recycle(v *progress) {
	v.drop()
	if len(p.spare) < maxSpare {
		p.spare = append(p.spare, v)
	}
}

// forget drops what a player has acknowledged or has in flight. Its datagram numbers go on.
func (p *pager) forget(to *recipient) {
	if to == nil {
		return
	}
	for _, v := range to.progress {
		p.recycle(v)
	}
	to.progress = slices.Delete(to.progress, 0, len(to.progress))
	to.saved = 0
	to.flights.reset()
}

// restartViewers drops the progress of those who came to or left an audience: the stream gives
// them its values whole, or takes them away.
func (p *pager) restartViewers(a *audience, came, left bitset.Players) {
	if came.Empty() && left.Empty() {
		return
	}
	for _, g := range a.ackedPages {
		g.viewers = slices.DeleteFunc(g.viewers, func(v *progress) bool {
			if came.Has(v.slot) || left.Has(v.slot) {
				v.page = nil
			}
			return v.page == nil
		})
	}
}

// pending returns the slots that changed since the player last had them. That is not the slots
// that differ: a value may go 1, 2, 1 with only the acknowledgement of 2 lost.
func (v *progress) pending() (slots uint64) {
	for _, c := range v.cohorts {
		slots |= c.slots & v.page.changes.since(c.seq)
	}
	return slots
}

// acknowledge records that the player has slots as of seq.
func (v *progress) acknowledge(slots, seq uint64) {
	kept := v.cohorts[:0]
	for _, c := range v.cohorts {
		switch {
		case c.seq > seq:
			slots &^= c.slots
		case c.seq == seq && c.acked:
			slots |= c.slots
			continue
		default:
			c.slots &^= slots
		}
		if c.slots != 0 {
			kept = append(kept, c)
		}
	}
	v.cohorts = kept
	if slots != 0 {
		v.cohorts = append(kept, cohort{slots, seq, true})
	}
}
