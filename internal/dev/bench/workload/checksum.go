package workload

import (
	"fmt"
	"slices"

	"github.com/facet/facet/ecs"
)

// A Checksum sums up one player's view. Coordinates are multiples of a quarter, so
// the sums are exact in any order.
type Checksum struct {
	Count, Health int
	X, XZ         float64
}

// String gives the form that the floor prints.
func (c Checksum) String() string {
	return fmt.Sprintf("[%d,%.2f,%d,%.3f]", c.Count, c.X, c.Health, c.XZ)
}

func (c *Checksum) add(w *ecs.World, e ecs.Entity, withHealth bool) {
	p, _ := Position.Get(w, e)
	c.Count++
	c.X += float64(p.X)
	c.XZ += float64(p.X) * float64(p.Z)
	if withHealth {
		health, _ := Health.Get(w, e)
		c.Health += int(health)
	}
}

// Sum returns the checksum of everything in a client's world.
func Sum(w *ecs.World) (sum Checksum) {
	for e := range w.Entities() {
		sum.add(w, e, true)
	}
	return sum
}

// Visible returns the checksum of what player p should see. It asks the game's own
// records, never the filters under test.
func (g *Game) Visible(p int) (sum Checksum) {
	var zones [9]int
	if g.grid != nil {
		zones = g.grid.around(p)
	}
	for i, e := range g.Entities {
		if g.sees(p, i, zones[:]) {
			sum.add(g.World, e, !g.spec.PrivateHealth || i%len(g.Players) == p)
		}
	}
	return sum
}

func (g *Game) sees(p, i int, zones []int) bool {
	return (g.grid == nil || slices.Contains(zones, g.grid.entityZone[i])) && (g.twist.Sees == nil || g.twist.Sees(p, i))
}

// check fails unless view, the world of player 0's client, is what it should be.
func (g *Game) check(view *ecs.World) error {
	if got, want := Sum(view), g.Visible(0); got != want {
		return fmt.Errorf("player 0's client holds %v, but should see %v", got, want)
	}
	if got, want := g.tally(view), g.tally(g.World); got != want {
		return fmt.Errorf("player 0's client has a tally of %d, but should have %d", got, want)
	}
	return nil
}

func (g *Game) tally(w *ecs.World) (total int) {
	if g.twist.Tally != nil {
		for e := range w.Entities() {
			total += g.twist.Tally(w, e)
		}
	}
	return total
}
