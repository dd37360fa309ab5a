package server

import (
	"slices"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/wire"
)

func (s *Server) deliverDatagrams(yield func(filter.Player, []byte) bool) {
	k, start := &s.packer, 0
	for _, d := range k.datagrams {
		spans := k.spans[start:d.end]
		start = d.end
		// The loop's body may have removed or restarted the player.
		p := &s.roster.players[d.link.slot]
		if p.link != d.link || !p.ready || p.last != d.after || s.closed || p.holding == nil && !s.roster.isSynced(d.link.slot) {
			continue
		}
		k.header.After, k.header.Number = d.after, d.number
		k.buf = k.header.Append(k.buf[:0])
		for _, c := range spans {
			k.buf = append(k.buf, k.encoded[c.start:c.end]...)
		}
		k.buf = append(k.buf, wire.End)
		if !s.hand(yield, p.id, slices.Clip(k.buf)) {
			return
		}
	}
}
