package server

import (
	"iter"

	"github.com/facet/facet/filter"
)

// CollectUpdates yields, for each ready player with something new, one buffer for its reliable
// stream. A buffer is read-only, valid until the loop's next step, and counts as delivered; if it
// cannot be sent, call PausePlayer.
//
// The work starts at range, and what each player sees is fixed then. The loop's body may change
// the world, the filters and the players, and may call GetFull. Players that a break skips catch
// up at the next collect.
func (s *Server) CollectUpdates() iter.Seq2[filter.Player, []byte] {
	return func(yield func(filter.Player, []byte) bool) { s.collectUpdates(yield) }
}

func (s *Server) collectUpdates(yield func(filter.Player, []byte) bool) {
	if !s.beginCollect() {
		return
	}
	defer s.endCollect()

	// The numbers are those of the files. Step 1, the journal, ran as the game wrote.
	s.trimScratch()
	s.rebind()       // 2: bind what changed to its audience, and pull the filters
	s.compare()      // 3: group the items by who gains, keeps and loses them
	s.encodeGroups() // 4: one chunk for each group, routed to its players
	s.catchUp()      // 5: frames of their own for those who are not on the shared path
	s.commit()       // what they are about to be told is the new baseline
	s.holdPlayers()
	s.finishWork()  // from here on the game's code runs
	s.fanOut(yield) // 6
}

// beginCollect runs the game's code that a collect depends on, before anything is half done.
func (s *Server) beginCollect() bool {
	if s.collecting || s.busy {
		s.report(ErrNestedCollect)
		return false
	}
	if s.closed {
		return false
	}
	s.collecting = true
	begun := false
	defer func() { s.collecting = begun }() // in case a Func panics
	s.takeMarkers()
	s.graph.Ask()
	begun = !s.closed // that code may have closed the server
	s.busy = begun
	return begun
}

func (s *Server) finishWork() {
	if s.busy = false; len(s.faults) > 0 {
		s.deliverFaults()
	}
}

// endCollect also runs after a break or a panic. Whoever was not reached starts again.
func (s *Server) endCollect() {
	s.outbox.eachDue(s.restart)
	s.collecting, s.busy = false, false
}

func (s *Server) commit() {
	s.outbox.seal()
	s.audiences.commit()
	s.buryGraves()
	if s.audiences.sweep() {
		s.fulls.outdated = true
	}
	s.lastCollect = s.seq
}
