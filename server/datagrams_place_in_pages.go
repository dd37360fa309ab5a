package server

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/facet/facet/schema"
)

// bundled is an item of an entity that goes in datagrams.
type bundled struct {
	track    *track
	row      uint32
	audience *audience
}

// placeItems puts the datagram items of stale entities in pages. An entity's unreliable items
// form one bundle, which stays in one page and so can share a datagram. Its acked items are
// bundled by audience: moving one counts as a change, which must not depend on a hidden sibling.
func (dg *datagrams) placeItems() {
	p := &dg.pager
	if p.stale.Empty() {
		return
	}
	dg.words = p.stale.Peek(dg.words[:0])
	for index := range dg.words.All() {
		items := dg.datagramItems(index)
		slices.SortStableFunc(items, func(a, b bundled) int {
			return cmp.Or(cmp.Compare(a.audience.mode, b.audience.mode), cmp.Compare(a.audience.id, b.audience.id))
		})
		for len(items) > 0 {
			first, n := items[0].audience, 1
			for n < len(items) && (items[n].audience == first ||
				first.mode == schema.Unreliable && items[n].audience.mode == first.mode) {
				n++
			}
			size := n
			if n > pageSlots {
				size = 1
			}
			for bundle := range slices.Chunk(items[:n], size) {
				dg.placeBundle(bundle, p.priorities[index])
			}
			items = items[n:]
		}
		clear(p.bundle)
	}
	dg.words = p.stale.Drain(dg.words[:0])
}

func (dg *datagrams) datagramItems(index uint32) []bundled {
	items := dg.pager.bundle[:0]
	add := func(t *track, row uint32) {
		if a := dg.audiences.all[t.items.Get(row).now]; byDatagram(a.mode) {
			items = append(items, bundled{t, row, a})
		}
	}
	for i := range dg.entities.used.Row(index) {
		if t := dg.tracks.all[i]; t.pairs == nil {
			add(t, index)
		} else if t.datagrams && dg.world.InUse(index) {
			for row := range t.pairs.From(dg.world.At(index)) {
				add(t, row)
			}
		}
	}
	dg.pager.bundle = items
	return items
}

// placeBundle leaves the items that it can where they are.
func (dg *datagrams) placeBundle(bundle []bundled, weights priority) {
	p := &dg.pager
	c := p.classOf(bundle, weights)
	var home *page
	missing := 0
	for _, item := range bundle {
		g := item.track.places.Get(item.row).page
		if home == nil && g != nil && g.class == c {
			home = g
		}
		if home == nil || g != home {
			missing++
		}
	}
	if home == nil || home.room() < missing {
		home = p.pageWithRoom(c, len(bundle))
	}
	var kin uint64
	for _, item := range bundle {
		t, at := item.track, item.track.places.Get(item.row)
		if at.page != home {
			placedAt := dg.seq.next()
			if at.page != nil && !at.page.acked && !home.acked && at.page.class.key.priority == weights {
				placedAt = at.page.slots[at.slot].placedAt
				dg.carryPace(at, place{home, home.freeSlot()})
			}
			p.remove(t, item.row)
			at.slot = home.put(item, placedAt)
			// The old page knew who still lacks its last change. This one must assume that all do.
			if c.acked() && (at.page != nil || t.items.Get(item.row).told != 0 || dg.roster.holders > 0) {
				p.startOver(t, item.row, dg.seq.next())
			}
		}
		kin |= 1 << at.slot
	}
	for _, item := range bundle {
		home.slots[item.track.places.Get(item.row).slot].kin = kin
	}
}

// classOf returns the class of a bundle, which is sorted by audience.
func (p *pager) classOf(bundle []bundled, weights priority) *class {
	p.key = p.key[:0]
	p.shared = append(p.shared[:0], bundle[0].audience)
	for _, item := range bundle {
		if item.audience != p.shared[len(p.shared)-1] {
			p.key = binary.AppendUvarint(p.key, uint64(item.audience.id))
			p.shared = append(p.shared, item.audience)
		}
	}
	c := p.classes[classKey{weights, p.shared[0].id, string(p.key)}]
	if c == nil {
		c = p.spareClasses.take()
		c.key = classKey{weights.retain(), p.shared[0].id, string(p.key)}
		c.audiences = append(c.audiences, p.shared...)
		for _, a := range c.audiences {
			p.audiences.retain(a.id)
		}
		if p.classes == nil {
			p.classes = map[classKey]*class{}
		}
		p.classes[c.key] = c
	}
	return c
}
