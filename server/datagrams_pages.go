package server

import (
	"math/bits"
	"slices"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/schema"
)

// pageSlots is the most items in a page, so that any set of them is one word.
const pageSlots = 64

// place is where an item that goes in datagrams is.
type place struct {
	page *page
	slot uint8
}

type pageSlot struct {
	track *track
	row   uint32
	kin   uint64 // the slots that should share a datagram with this one
	// No delta is against a value from before placedAt, since an acknowledgement from then may
	// have been of another item.
	placedAt uint64
}

// page is up to 64 items that go in datagrams to the same audiences. It is the unit that is
// encoded once for all players, and that baselines and priorities are kept by.
type page struct {
	acked    bool
	roomy    bool      // on class.roomy
	watched  bool      // on pager.watched
	paced    bool      // its class has an interval
	changed  bool      // an acked value has, since the last CollectUnreliable
	deltas   bool      // it has had an item that travels as deltas
	changes  changeLog // of its acked values
	used     uint64
	placedAt uint64    // no slot has a later one
	order    []placing // the used slots, as sections need them

	// These hold for the collect with this sequence number.
	asOf      uint64
	moved     uint64 // the slots whose audience is not the one that was told
	fragments []fragment

	class   *class
	viewers []*progress // by ascending slot
	slots   []pageSlot
	parts   []uint64 // the slots of each of the class's audiences
	slow    slowSlots
	at      int // in pager.unreliable or audience.ackedPages
}

// placing is an item's track, row and slot in one number, which sorts by track and then row.
// Encoding reads only these, a quarter of the memory of the slots.
type placing uint64

func placingOf(t *track, row uint32, slot uint8) placing {
	return placing(t.index)<<40 | placing(row)<<8 | placing(slot)
}

func (p placing) track() int  { return int(p >> 40) }
func (p placing) row() uint32 { return uint32(p >> 8) }

// class is the pages whose items have the same audiences and priority.
type class struct {
	key       string
	audiences []*audience
	priority  priority
	roomy     []*page
	pages     int
}

func (c *class) acked() bool { return c.audiences[0].mode == schema.Acked }

// pager keeps the items that go in datagrams in pages.
type pager struct {
	audiences  *audiences
	stale      bitset.Marks // entities with an item to place
	classes    map[string]*class
	unreliable []*page
	watched    []*page // those that have changed or have viewers
	priorities map[uint32]priority
	busy       bitset.Marks // the slots of the players with a task or a progress in this collect

	// collects has the sequence numbers of the latest CollectUnreliable calls, as a ring.
	collects [deltaWindow]uint64
	count    int

	serving bitset.Sparse
	spare   []*progress
	bundle  []bundled
	key     []byte
	shared  []*audience
}

// deltaWindow is for how many datagram collects the server keeps a value that has been replaced.
const deltaWindow = 32

func (p *pager) noteCollect(seq uint64) {
	p.collects[p.count] = seq
	p.count = (p.count + 1) % deltaWindow
}

// horizon returns the sequence number from which on old values are kept.
func (p *pager) horizon() uint64 { return p.collects[p.count%deltaWindow] }

// previous returns the sequence number of the last CollectUnreliable.
func (p *pager) previous() uint64 { return p.collects[(p.count+deltaWindow-1)%deltaWindow] }

// list returns the list that holds the pages of c.
func (p *pager) list(c *class) *[]*page {
	if c.acked() {
		return &c.audiences[0].ackedPages
	}
	return &p.unreliable
}

func (g *page) room() int { return pageSlots - bits.OnesCount64(g.used) }

// pageWithRoom returns a page of c with n free slots.
func (p *pager) pageWithRoom(c *class, n int) *page {
	for len(c.roomy) > 0 {
		g := c.roomy[len(c.roomy)-1]
		if g.used != 0 && g.room() >= n {
			return g
		}
		g.roomy = false
		c.roomy = slices.Delete(c.roomy, len(c.roomy)-1, len(c.roomy))
	}
	list := p.list(c)
	g := &page{
		acked: c.acked(), paced: c.priority.interval|c.priority.slowedInterval != 0,
		class: c, parts: make([]uint64, len(c.audiences)), at: len(*list), roomy: true,
	}
	*list = append(*list, g)
	c.roomy = append(c.roomy, g)
	c.pages++
	return g
}

// put gives an item a free slot of g.
func (g *page) put(item bundled, seq uint64) uint8 {
	i := uint8(bits.TrailingZeros64(^g.used))
	g.slots = bitset.Extend(g.slots, int(i)+1)
	g.slots[i] = pageSlot{track: item.track, row: item.row, placedAt: seq}
	g.placedAt = max(g.placedAt, seq)
	g.used |= 1 << i
	g.slow.asOf = 0
	g.parts[slices.Index(g.class.audiences, item.audience)] |= 1 << i
	g.deltas = g.deltas || item.track.delta && g.acked
	at, _ := slices.BinarySearch(g.order, placingOf(item.track, item.row, i))
	g.order = slices.Insert(g.order, at, placingOf(item.track, item.row, i))
	*item.track.places.At(item.row) = place{g, i}
	item.track.placed++
	return i
}

// remove takes the item at row out of its page, if it is in one.
func (p *pager) remove(t *track, row uint32) {
	at := t.places.Get(row)
	g := at.page
	if g == nil {
		return
	}
	*t.places.At(row) = place{}
	t.placed--
	p.stale.Add(t.source(row)) // its kin may now belong in another class
	g.used &^= 1 << at.slot
	g.slots[at.slot] = pageSlot{}
	g.changes.forget(1 << at.slot)
	for i := range g.parts {
		g.parts[i] &^= 1 << at.slot
	}
	i := slices.Index(g.order, placingOf(t, row, at.slot))
	g.order = slices.Delete(g.order, i, i+1)
	if g.used == 0 {
		p.free(g)
	} else if !g.roomy {
		g.roomy = true
		g.class.roomy = append(g.class.roomy, g)
	}
}

func (p *pager) free(g *page) {
	list := p.list(g.class)
	last := len(*list) - 1
	(*list)[last].at = g.at
	(*list)[g.at] = (*list)[last]
	*list = slices.Delete(*list, last, last+1)
	for _, v := range g.viewers {
		p.recycle(v)
	}
	g.viewers = nil
	g.class.pages--
	if g.class.pages == 0 {
		delete(p.classes, g.class.key)
		g.class.priority.release()
		for _, a := range g.class.audiences {
			p.audiences.release(a.id)
		}
	}
}

// touch notes that the acked item at row changed at seq. With anew, its deltas start over.
func (p *pager) touch(t *track, row uint32, seq uint64, anew bool) {
	at := t.places.Get(row)
	g := at.page
	if g == nil || t.kept && t.history.At(row).Empty() {
		return
	}
	g.changes.add(1<<at.slot, seq)
	if anew {
		g.slots[at.slot].placedAt = seq
		g.placedAt = max(g.placedAt, seq)
	}
	g.changed = true
	p.watch(g)
}

// watch has the next CollectUnreliable look at g.
func (p *pager) watch(g *page) {
	if !g.watched {
		g.watched = true
		p.watched = append(p.watched, g)
	}
}

// withdraw forgets the last change of a value that failed, which nobody could acknowledge.
func (p *pager) withdraw(t *track, row uint32) {
	if at := t.places.Get(row); at.page != nil {
		at.page.changes.forget(1 << at.slot)
	}
}
