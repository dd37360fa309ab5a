package server

import (
	"iter"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/wire"
)

// CollectUnreliable yields, for each ready player, as many datagrams as it takes to carry its
// unreliable values and the acked values that it lacks, within its budget. A player gets only
// values that the stream has told it of and that its filters still allow. Each datagram stands
// alone and is at most Config.MaxDatagram bytes. The rules of CollectUpdates' loop apply, except
// that what a break skips is simply lost.
func (s *Server) CollectUnreliable() iter.Seq2[filter.Player, []byte] {
	return func(yield func(filter.Player, []byte) bool) { s.collectUnreliable(yield) }
}

func (s *Server) collectUnreliable(yield func(filter.Player, []byte) bool) {
	if !s.beginCollect() {
		return
	}
	defer s.endCollect()

	// The numbers are those of the files.
	s.rebind() // 1: it also puts the items in pages
	s.packer.reset(s.header(wire.Datagram))
	s.findMoved() // 2: choose what each player is to get
	s.offerUnreliable()
	s.noteAckedChanges()
	s.serveBusy() // 3 and 4: schedule and pack it
	s.pager.noteCollect(s.seq)
	s.finishWork()
	s.deliverDatagrams(yield) // 5
}

// serveBusy packs the datagrams of the players with work, and never looks at the others.
func (s *Server) serveBusy() {
	p := &s.pager
	p.serving = p.busy.Drain(p.serving[:0])
	for slot := range p.serving.All() {
		if l := s.roster.players[slot].link; l != nil && len(l.tasks)+len(l.progress) > 0 {
			s.offerAcked(l)
			if s.schedule(l); len(l.progress) > 0 {
				p.busy.Add(slot)
			}
		}
	}
}

// link is a player's datagram state.
type link struct {
	slot     uint32
	since    uint64 // it has everything as of this sequence number
	progress []*progress
	tasks    []task
	flights  flights

	budget, saved int
	heldBack      uint64 // the last collect that did not give it all that it lacks
	clock         float64
	crowded       bool // its last collect left something out
}
