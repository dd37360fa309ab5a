package gate

import (
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/link"
)

// line is the admitted clients that wait for their turn to join.
type line struct {
	waiting queue.Ring[*Entrant]
	byToken map[tokenKey]*Entrant
	beatAt  time.Time
	totals  *link.Totals
}

// Tend keeps the line in order, and all who wait from giving up. Call it in each Update. At least
// once in link.HeartbeatEvery, it calls resuming for each player that somebody waits to resume.
func (g *Gate) Tend(resuming func(filter.Player)) {
	g.locked(func() { g.farewells.expire(g.loop.Now) })
	g.lineUp(resuming)
	l := &g.line
	if g.loop.Now.Sub(l.beatAt) < link.HeartbeatEvery {
		return
	}
	l.beatAt = g.loop.Now
	for range l.waiting.Len() {
		e := l.waiting.Pop()
		l.waiting.Push(e)
		if link.Reassure(e.Conn, l.totals) {
			resuming(g.PlayerOf(e))
		}
	}
	for _, id := range g.reassureWaiters() {
		resuming(id)
	}
}

// lineUp moves the newly admitted into the line. A client that has given up and dialled again keeps
// its place.
func (g *Gate) lineUp(resuming func(filter.Player)) {
	var admitted []*Entrant
	g.locked(func() {
		admitted = g.admitted
		g.admitted = nil
	})
	l := &g.line
	for _, e := range admitted {
		resuming(g.PlayerOf(e))
		if placed := l.byToken[keyOf(e.Token)]; placed != nil {
			if e.arrival > placed.arrival { // Config.Accept may have answered them in either order
				*placed, *e = *e, *placed
			}
			g.locked(func() { g.inLine-- })
			g.TurnAway(e, session.Because(session.LinkLost))
			continue
		}
		if e.Applicant.Resuming {
			l.byToken[keyOf(e.Token)] = e
		}
		l.waiting.Push(e)
	}
}

// Next takes the entrant whose turn it is out of the line, or returns nil if nobody waits. It passes
// over those who have given up.
func (g *Gate) Next() *Entrant {
	for {
		e := g.pop()
		if e == nil || link.Probe(e.Conn, g.line.totals) {
			return e
		}
		g.TurnAway(e, session.Because(session.LinkLost))
	}
}

func (g *Gate) pop() *Entrant {
	l := &g.line
	if l.waiting.Len() == 0 {
		return nil
	}
	e := l.waiting.Pop()
	delete(l.byToken, keyOf(e.Token))
	g.locked(func() { g.inLine-- })
	return e
}
