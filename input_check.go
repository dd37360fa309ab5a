package facet

import (
	"fmt"

	"github.com/facet/facet/internal/access"
)

// inputCheck tells a server, once, of the inputs that it ignores. It is not in package predict,
// since such a server may never have called that.
type inputCheck struct {
	due  uint64 // a second after the first input, which gives the rules time to read it; 0: none yet
	done bool
}

func (c *inputCheck) arrived(game *access.Game) {
	if c.due == 0 {
		c.due = game.Ticks + uint64(game.Rates.Tick)
	}
	if c.done || game.Ticks < c.due {
		return
	}
	c.done = true
	for _, d := range game.Declarations {
		if d.Kind == "input" && (game.Timeline == nil || !game.Timeline.Uses(d)) {
			game.Report(fmt.Errorf("facet: input %q: %w: players send it, and the server ignores it: call its Drive on the server too, or its Get", d.Name, ErrMisuse))
		}
	}
}
