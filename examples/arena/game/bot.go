package game

import (
	"math"
	"math/rand/v2"

	"github.com/facet/facet/ecs"
)

var botNames = []string{"Ada", "Bit", "Cog", "Dot", "Echo", "Flux", "Gig", "Hex", "Ion", "Jot"}

// errand is where a bot is going.
var errand = ecs.NewComponent[Vec]("errand")

// think returns a bot's controls. It roams, and fires unsteadily at the nearest enemy in the clear.
func think(w *ecs.World, e ecs.Entity, tick uint64, dice *rand.Rand) Controls {
	at, _ := position.Get(w, e)
	goal := errand.Mut(w, e)
	if goal.Sub(at).Len() < 1 || dice.IntN(180) == 0 {
		*goal = confine(Vec{(dice.Float64() - 0.5) * Width * 0.7, (dice.Float64() - 0.5) * Height * 0.9})
	}
	c := Controls{Move: goal.Sub(at), Aim: goal.Sub(at)}

	me, _ := badge.Get(w, e)
	nearest := Sight
	for enemy, other := range badge.All(w) {
		there, _ := position.Get(w, enemy)
		way := there.Sub(at)
		if other.Team != me.Team && alive(w, enemy) && way.Len() < min(nearest, reach(at, way.Unit())) {
			sway := 0.25 * math.Sin(float64(tick)/9+at.X)
			nearest = way.Len()
			c.Fire = true
			c.Aim = way.Add(Vec{-way.Y, way.X}.Scale(sway))
		}
	}
	return c
}
