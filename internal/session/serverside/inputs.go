package serverside

import (
	"fmt"

	"github.com/facet/facet/internal/session"
)

// inputCheck tells a server, once, of the inputs that it ignores. It is not in package predict,
// since such a server may never have called that.
type inputCheck struct {
	due  uint64 // a second after the first input, which gives the rules time to read it; 0: none yet
	done bool
}

// receiveInputs reports whether the record was well formed.
func (s *Side) receiveInputs(p *Player, body []byte) bool {
	if s.expectsRules(p) {
		s.checkInputsAreUsed()
	}
	t := s.extensions.timeline
	return t == nil || t.FromPlayer(p.ID, body)
}

func (s *Side) checkInputsAreUsed() {
	c := &s.inputCheck
	if c.due == 0 {
		c.due = s.ticks + uint64(s.cfg.Rates.Tick)
	}
	if c.done || s.ticks < c.due {
		return
	}
	c.done = true
	for _, d := range s.cfg.Declarations {
		if t := s.extensions.timeline; d.Kind == "input" && (t == nil || !t.Uses(d)) {
			s.loop.Report(fmt.Errorf("facet: input %q: %w: players send it, and the server ignores it: call its Drive on the server too, or its Get", d.Name, session.ErrMisuse))
		}
	}
}
