package interest

import (
	"fmt"
	"reflect"

	"github.com/facet/facet/filter"
)

// audience is who looks through a viewpoint. Viewpoints given the same filter share one, so a cell
// changes only when a team's first unit comes or its last one goes.
type audience struct {
	key        filter.Input  // in Grid.audiences; nil for a filter that cannot be compared
	player     filter.Player // set if the audience is a single player
	group      filter.Input  // otherwise set: the group whose key is this audience
	viewpoints int
}

// retain returns the audience for one more viewpoint.
func (g *Grid) retain(viewers filter.Input) (*audience, error) {
	if viewers == nil {
		return nil, fmt.Errorf("%w: a viewpoint's viewers are nil", filter.ErrBad)
	}
	a := &audience{viewpoints: 1}
	p, single := viewers.(filter.Player)
	if single && !g.everyone.Contains(p) {
		return nil, fmt.Errorf("player %d: %w", p, filter.ErrUnknownPlayer)
	}
	if reflect.ValueOf(viewers).Comparable() {
		if known := g.audiences[viewers]; known != nil {
			known.viewpoints++
			return known, nil
		}
		a.key = viewers
	}
	a.player = p
	if !single {
		a.group = filter.Group(a)
		if err := g.srv.SetGroup(a, viewers); err != nil {
			g.release(a)
			return nil, fmt.Errorf("a viewpoint's viewers: %w", err)
		}
	}
	if a.key != nil {
		g.audiences[a.key] = a
	}
	return a, nil
}

// release undoes one retain, and forgets the audience with its last viewpoint.
func (g *Grid) release(a *audience) {
	a.viewpoints--
	if a.viewpoints > 0 {
		return
	}
	delete(g.audiences, a.key)
	if a.group != nil {
		_ = g.srv.SetGroup(a, nil) // fails only if the server is closed, and then nothing is left to undo
	}
}

// sweepStep is how many living viewpoints one sweep looks at.
const sweepStep = 16

// sweep closes viewpoints whose player has left. Such a viewpoint shows nothing to anyone, so it is enough to
// check a few at each Update. That keeps an Update's cost from growing with the number of players.
func (g *Grid) sweep() {
	for living := 0; living < min(sweepStep, len(g.viewpoints)); {
		g.sweepAt %= len(g.viewpoints)
		if v := g.viewpoints[g.sweepAt]; v.audience.group == nil && !g.everyone.Contains(v.audience.player) {
			v.Close()
		} else {
			living++
			g.sweepAt++
		}
	}
}
