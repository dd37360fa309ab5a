package facet

import (
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/transport"
)

// entrant is a client that has asked to join, and has no answer yet.
type entrant struct {
	conn      transport.Conn
	applicant Applicant
	admission Admission
	token     envelope.Token
	abilities envelope.Abilities
	reserved  bool // it holds a slot
}

// lineup is the admitted clients that wait for their turn to join.
type lineup struct {
	waiting queue.Ring[*entrant]
	byToken map[tokenKey]*entrant
	beatAt  time.Time
}

// lineUp takes the newly admitted from the gate. A client that has given up and dialled again keeps
// its place.
func (h *host) lineUp() {
	l := &h.lineup
	for _, e := range h.gate.takeAdmitted() {
		h.keepPlace(e)
		if !e.applicant.Resuming {
			l.waiting.Push(e)
			continue
		}
		if earlier := l.byToken[keyOf(e.token)]; earlier != nil {
			h.gate.leaveLine()
			h.turnAway(earlier, &Error{Reason: Replaced})
			*earlier = *e
			continue
		}
		l.byToken[keyOf(e.token)] = e
		l.waiting.Push(e)
	}
}

// nextEntrant takes the entrant whose turn it is out of the line, or returns nil if nobody waits.
func (h *host) nextEntrant() *entrant {
	l := &h.lineup
	if l.waiting.Len() == 0 {
		return nil
	}
	e := l.waiting.Pop()
	delete(l.byToken, keyOf(e.token))
	h.gate.leaveLine()
	return e
}

// beatEntrants keeps all who wait from giving up, however long the line is.
func (h *host) beatEntrants() {
	l := &h.lineup
	if h.net.now.Sub(l.beatAt) < link.HeartbeatEvery {
		return
	}
	l.beatAt = h.net.now
	for range l.waiting.Len() {
		e := l.waiting.Pop()
		l.waiting.Push(e)
		if link.Reassure(e.conn, &h.net.totals) {
			h.keepPlace(e)
		}
	}
	for _, e := range h.gate.beatAsking(h.net.now) {
		h.keepPlace(e)
	}
}

// keepPlace stops the grace of the player that an entrant resumes from ending before the next beat.
func (h *host) keepPlace(e *entrant) {
	until := h.net.now.Add(2 * link.HeartbeatEvery)
	if p := h.gate.playerOf(e); p != nil && p.graceEnds.Before(until) {
		p.graceEnds = until
	}
}
