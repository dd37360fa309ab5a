package server

import "slices"

// interval is the datagram collects from one send of a value to the next. 0 stands for 1.
type interval uint8

// pacer says in which collects the values with an interval are due.
//
// For one player, all values with the same interval are due in the same collects. So a value keeps its
// rhythm when it changes page, and the player is regularly brought wholly up to date. Players are out of
// step with each other, which spreads the server's work.
type pacer struct {
	collects uint64 // counts the CollectUnreliable calls
	slowed   int    // how many tracks have an interval
	edits    uint64 // counts the changes to tracks' intervals
}

// slowSlots is the slots of a page whose tracks have an interval.
type slowSlots struct {
	asOf   uint64 // pacer.edits when groups was made, or 0 if the page has gained an item since
	groups []slowGroup
}

type slowGroup struct {
	slots    uint64
	interval interval
}

func (pc *pacer) setInterval(t *track, to interval) {
	if t.interval != 0 {
		pc.slowed--
	}
	if to != 0 {
		pc.slowed++
	}
	t.interval = to
	pc.edits++
}

// paces reports whether an interval applies to some of g. It must be asked before due.
func (pc *pacer) paces(g *page) bool {
	if pc.slowed == 0 {
		return g.paced
	}
	if g.slow.asOf != pc.edits {
		pc.findSlowSlots(g)
	}
	return g.paced || len(g.slow.groups) > 0
}

func (pc *pacer) findSlowSlots(g *page) {
	groups := g.slow.groups[:0]
	for i, at := range g.slots {
		if at.track == nil || at.track.interval == 0 {
			continue
		}
		n := slices.IndexFunc(groups, func(s slowGroup) bool { return s.interval == at.track.interval })
		if n < 0 {
			n = len(groups)
			groups = append(groups, slowGroup{interval: at.track.interval})
		}
		groups[n].slots |= 1 << i
	}
	g.slow = slowSlots{pc.edits, groups}
}

// due returns the slots of g that the player in slot may get from this collect.
func (pc *pacer) due(g *page, slot uint32) (slots uint64) {
	onBeat := func(every interval) uint64 {
		if every == 0 || (pc.collects+uint64(slot))%uint64(every) == 0 {
			return ^uint64(0)
		}
		return 0
	}
	ofEntity := g.class.key.intervalOf(slot)
	slots = onBeat(ofEntity)
	if pc.slowed == 0 {
		return slots
	}
	for _, s := range g.slow.groups {
		slots = slots&^s.slots | s.slots&onBeat(max(ofEntity, s.interval))
	}
	return slots
}

// due returns those of the wanted slots of g that are due or overdue, and notes if that is not all.
func (dg *datagrams) due(g *page, to *recipient, wanted uint64) uint64 {
	slots := wanted & dg.pacer.due(g, to.slot)
	dg.noteSlowed(g, to, wanted, slots)
	if slots == wanted {
		return slots
	}
	if i, ok := g.findViewer(to.slot); ok {
		slots |= wanted & g.viewers[i].overdue
	}
	if slots != wanted {
		to.deferred = dg.seq.current
	}
	return slots
}

// noteSent keeps what a paced task could not send due. Otherwise a budget would go unused between two
// beats, and one that must be saved up would never be enough.
func (dg *datagrams) noteSent(to *recipient, t *task, sent uint64) {
	if !t.paced {
		return
	}
	if sent != t.slots {
		dg.pager.progressOf(to, t.page).overdue = t.slots &^ sent
	} else if i, ok := t.page.findViewer(to.slot); ok {
		t.page.viewers[i].overdue = 0
	}
}
