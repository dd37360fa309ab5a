package interest_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/internal/dev/inmemory"
)

func TestPlayersSeeExactlyTheirCrowdAsCrowdsFormAndPart(t *testing.T) {
	const players = 100
	g := newGame(t, true, interest.Config{CellSize: 10})
	viewers := make([]*inmemory.Player, players)
	avatars := make([]ecs.Entity, players)
	for i := range players {
		viewers[i] = g.Join()
		avatars[i] = g.add(Vec{})
		for range 1 + i%2 { // some have two viewpoints on the same cells
			_, err := g.grid.Follow(viewers[i].ID, interest.Radius(15), avatars[i])
			require.NoError(t, err)
		}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	squares := make([]int, players)
	for _, choices := range []int{1, 2, 1000, 2, 2, 1, 1000, 1, 3, 20, 2} {
		for i, e := range avatars {
			squares[i] = rng.IntN(choices)
			Position.Set(g.World, e, Vec{Y: float64(-100 * squares[i])})
		}
		g.tick()
		for i, p := range viewers {
			for j, e := range avatars {
				require.Equal(t, squares[i] == squares[j], p.Has(e), "player %d and avatar %d", i, j)
			}
		}
	}
}
