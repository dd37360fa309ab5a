package server

// catchUp makes a frame for each ready player who is not synced, after which it is.
func (s *Server) catchUp() {
	if len(s.roster.waiting) == 0 {
		return
	}
	s.catalog.Freeze()
	o := &s.outbox
	s.roster.joining = s.roster.waiting.AppendMembers(s.roster.joining[:0])
	for _, slot := range s.roster.joining {
		p, view := &s.roster.players[slot], s.viewOf(slot)
		if p.holding != nil {
			start := len(o.narrow)
			if o.narrow = s.appendCatchUp(o.narrow, slot, view); len(o.narrow) > start {
				o.push(&o.alone(slot, false).takes, span{start, len(o.narrow)})
			}
			s.dropHolding(p)
		} else {
			s.routeFull(o.alone(slot, true), view)
		}
		s.pager.resetLink(p.link)
		p.link.since = s.seq
		s.roster.setSynced(slot, true)
	}
}

// routeFull copies the chunks into the outbox, since the loop's body may outdate the cache.
func (s *Server) routeFull(to *parcel, view []audienceID) {
	o := &s.outbox
	for _, id := range view {
		c := s.fullChunk(id)
		if c.copiedBy != s.seq {
			c.copiedBy, c.copy = s.seq, span{len(o.narrow), len(o.narrow) + len(c.data)}
			o.narrow = append(o.narrow, c.data...)
		}
		o.push(&to.takes, c.copy)
	}
}
