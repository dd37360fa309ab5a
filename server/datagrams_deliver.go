package server

import (
	"slices"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/wire"
)

// deliver gives each datagram of the plan its header, and yields it.
func (dg *datagrams) deliver(yield func(filter.Player, []byte) bool) {
	k, start := &dg.packer, 0
	for _, d := range k.datagrams {
		spans := k.spans[start:d.end]
		start = d.end
		// The loop's body may have removed or restarted the player, or closed the server, which restarts all.
		slot := d.to.slot
		p := &dg.roster.players[slot]
		if dg.recipients[slot] != d.to || !p.ready || p.last != d.after || !dg.roster.hasState(slot) {
			continue
		}
		k.header.After = d.after
		k.header.Number = d.number
		k.buf = k.header.Append(k.buf[:0])
		for _, c := range spans {
			k.buf = appendChunk(k.buf, k.encoded[c.start:c.end])
		}
		k.buf = append(k.buf, wire.End)
		if !yield(p.id, slices.Clip(k.buf)) {
			return
		}
	}
}
