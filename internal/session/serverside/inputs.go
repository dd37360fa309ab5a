package serverside

import (
	"fmt"
	"slices"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/wire"
)

// maxAsked is how many players are asked which inputs they drive. Some, such as bots, may drive none.
const maxAsked = 16

// inputCheck tells a server, once, of the inputs that its clients predict with and that it has no step
// for. Only a client knows the first, so a server that lacks a step asks. The check is not in package
// predict, since such a server may never have called that.
type inputCheck struct {
	due   uint64 // a second after the first input, which gives the rules time to call Drive; 0: none yet
	asked []filter.Player
	done  bool
}

// receiveInputs reports whether a player's timeline record was well formed.
func (s *Side) receiveInputs(p *Player, body []byte) bool {
	if len(body) > 0 && body[0] == envelope.DrivesAnswer && slices.Contains(s.inputCheck.asked, p.ID) {
		return s.receiveDrives(body[1:])
	}
	if s.expectsRules(p) {
		s.askAboutDrives(p)
	}
	t := s.extensions.timeline
	return t == nil || t.FromPlayer(p.ID, body)
}

// undrivenInputs returns the inputs that the server has no step for, by their numbers among the inputs.
func (s *Side) undrivenInputs() map[uint64]*spec.Declaration {
	undriven := map[uint64]*spec.Declaration{}
	number := uint64(0)
	for _, d := range s.cfg.Declarations {
		if d.Kind != "input" {
			continue
		}
		if t := s.extensions.timeline; t == nil || !t.Drives(d) {
			undriven[number] = d
		}
		number++
	}
	return undriven
}

func (s *Side) askAboutDrives(p *Player) {
	c := &s.inputCheck
	if c.due == 0 {
		c.due = s.ticks + uint64(s.cfg.Rates.Tick)
	}
	if c.done || s.ticks < c.due || len(c.asked) == maxAsked || slices.Contains(c.asked, p.ID) {
		return
	}
	if len(s.undrivenInputs()) == 0 {
		c.done = true
		return
	}
	c.asked = append(c.asked, p.ID)
	s.enqueue(p, envelope.AppendRecord(nil, envelope.Timeline, []byte{envelope.DrivesQuestion}), roomForAll)
}

// receiveDrives takes the numbers of the inputs that a client drives, and reports whether they were well formed.
func (s *Side) receiveDrives(numbers []byte) bool {
	if s.inputCheck.done {
		return true
	}
	undriven := s.undrivenInputs()
	r := wire.NewReader(numbers)
	for r.Len() > 0 {
		number := r.Uvarint()
		if d := undriven[number]; d != nil && r.Err() == nil {
			delete(undriven, number)
			s.inputCheck.done = true
			s.loop.Report(fmt.Errorf("facet: input %q: %w: players predict with it, and the server has no step for it: call its Drive on the server too", d.Name, session.ErrMisuse))
		}
	}
	return r.Err() == nil
}

// LackedInputs returns the numbers of the inputs that a player's schema lacks.
func (s *Side) LackedInputs(id filter.Player) envelope.Mask {
	if p := s.byID[id]; p != nil {
		return p.lacks.Inputs
	}
	return ""
}
