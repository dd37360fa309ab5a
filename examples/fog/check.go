package main

// This file shows and checks the views. A real game needs none of it.

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/facet/facet/ecs"
)

// patience is how long the server waits for a client.
const patience = 3 * time.Second

// access says what may be known of a unit.
type access func(unit uint8, at cell) (visible, waypoint, fuel bool)

func everything(uint8, cell) (visible, waypoint, fuel bool) { return true, true, true }

func (c cell) sees(other cell) bool {
	return max(c.X-other.X, other.X-c.X, c.Y-other.Y, other.Y-c.Y) <= sight
}

// rules restates the game's rules for one seat, without filters.
func (g *game) rules(seat int) access {
	return func(unit uint8, at cell) (visible, waypoint, fuel bool) {
		if seat == units {
			return true, false, false
		}
		for i := seat % 2; i < units; i += 2 {
			scout, _ := Position.Get(g.world, g.units[i])
			visible = visible || scout.sees(at)
		}
		return visible, int(unit)%2 == seat%2, int(unit) == seat
	}
}

// report draws a map of what may be known in a world, and lists it below.
func report(world *ecs.World, tick uint64, may access) string {
	var facts []string
	for e := range world.Entities() {
		unit, _ := Unit.Get(world, e)
		at, _ := Position.Get(world, e)
		visible, waypoint, fuel := may(unit, at)
		if !visible {
			continue
		}
		fact := fmt.Sprintf("%c %v", "RBrb"[unit%units], at)
		if to, ok := Waypoint.Get(world, e); ok && waypoint {
			fact += fmt.Sprintf(" to %v", to)
		}
		if left, ok := Fuel.Get(world, e); ok && fuel {
			fact += fmt.Sprintf(" fuel %d", left)
		}
		facts = append(facts, fact)
	}
	slices.Sort(facts)

	picture := []byte(strings.Repeat(strings.Repeat(".", width)+"\n", height))
	for _, row := range ecs.Query2(world, Unit, Position) {
		if visible, _, _ := may(row.A, row.B); visible && row.B.onMap() {
			spot := &picture[int(row.B.Y)*(width+1)+int(row.B.X)]
			*spot = max(*spot, "RBrb"[row.A%units]) // the same in any order
		}
	}
	return fmt.Sprintf("tick %d\n%s%s", tick, picture, strings.Join(facts, "\n"))
}

// check holds the game still until every client reports what it should see, and draws the reports.
func (h *host) check(tick uint64, out io.Writer) error {
	deadline := time.Now().Add(patience)
	for seat := range h.seats {
		want := report(h.world, tick, h.rules(seat))
		for string(h.reports[seat]) != want {
			if time.Now().After(deadline) {
				return fmt.Errorf("seat %d should see\n%q\nbut sees\n%q", seat, want, h.reports[seat])
			}
			time.Sleep(tickTime)
			if err := errors.Join(h.send(), h.receive()); err != nil { // a datagram may have been lost
				return err
			}
		}
	}

	lines := make([]string, 1+height+units+1)
	for column, seat := range []int{0, 1, units} {
		text := strings.Split([]string{"R (red), ", "B (blue), ", "spectator, "}[column]+string(h.reports[seat]), "\n")
		for i, line := range text {
			lines[i] = fmt.Sprintf("%-*s%s", column*(width+4), lines[i], line)
		}
	}
	fmt.Fprintln(out, strings.Join(lines, "\n"))
	return nil
}
