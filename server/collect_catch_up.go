package server

import (
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/wire"
)

// catchUp serves the players who are not synced, and so cannot share the chunks of a collect's groups.
// Each gets a frame of its own: a full state, or the difference from what it holds.
type catchUp struct {
	seq       *sequence
	roster    *roster
	tracks    *tracks
	audiences *audiences
	graves    *graves
	encoder   *encoder
	fulls     *fulls
	datagrams *datagrams
	sight     *sight

	// Scratch.
	slots []uint32
	view  []audienceID
	words bitset.Sparse
	rows  []uint32
}

// makeFrames puts a frame in o for each ready player who is not synced, after which it is.
func (cu *catchUp) makeFrames(o *outbox) {
	cu.slots = cu.roster.waiting.AppendMembers(cu.slots[:0])
	for _, slot := range cu.slots {
		view := cu.viewOf(slot)
		if cu.roster.players[slot].holding != nil {
			start := len(o.narrow)
			o.narrow = cu.appendDifference(o.narrow, slot, view)
			if len(o.narrow) > start {
				o.push(&o.alone(slot, false).takes, span{start, len(o.narrow)})
			}
			cu.dropHolding(slot)
		} else {
			cu.routeFull(o, o.alone(slot, true), view)
			cu.sight.noteFull(slot, view)
		}
		cu.datagrams.restart(slot)
		cu.datagrams.hasEverything(slot)
		cu.roster.setSynced(slot, true)
	}
}

// giveFull returns a full state for the player in slot, who holds it from then on.
func (cu *catchUp) giveFull(slot uint32) []byte {
	view := cu.viewOf(slot)
	cu.startHolding(slot, view)
	cu.roster.players[slot].last = cu.seq.current
	cu.sight.noteFull(slot, view)
	return cu.fulls.frame(cu.seq.header(wire.Full), view)
}

// viewOf returns the audiences of the player in slot, until it is called again.
func (cu *catchUp) viewOf(slot uint32) []audienceID {
	cu.view = cu.audiences.appendOf(cu.view[:0], slot)
	return cu.view
}

// routeFull copies the chunks into the outbox, since the loop's body may outdate the cache.
func (cu *catchUp) routeFull(o *outbox, to *parcel, view []audienceID) {
	for _, id := range view {
		c := cu.fulls.chunk(id)
		if c.copiedBy != cu.seq.current {
			c.copiedBy = cu.seq.current
			c.copy = span{len(o.narrow), len(o.narrow) + len(c.data)}
			o.narrow = append(o.narrow, c.data...)
		}
		o.push(&to.takes, c.copy)
	}
}
