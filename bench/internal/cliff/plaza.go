package cliff

import (
	"github.com/facet/facet/interest"
	"github.com/facet/facet/internal/dev/bench/workload"
)

const (
	cellSize   = 10
	viewRadius = 2 * cellSize
	// apart is a distance at which two avatars do not see each other.
	apart = 6 * cellSize
)

// followAvatars puts every entity in a grid, and has player i follow entity i with this radius.
func followAvatars(g *workload.Game, radius float64) *interest.Grid {
	ground := func(p workload.Vec3) (x, z float64) { return float64(p.X), float64(p.Z) }
	grid, err := interest.New2D(g.Server, g.World, workload.Position, ground, interest.Config{CellSize: cellSize, OnError: g.Note})
	if err != nil {
		panic(err) // the settings are constants
	}
	for _, e := range g.Entities {
		g.Note(grid.Add(e))
	}
	for i, p := range g.Players {
		_, err := grid.Follow(p, interest.Radius(radius), g.Entities[i])
		g.Note(err)
	}
	return grid
}

// plaza has 1,000 avatars pace across four cells, where all see each other. Each moves in every tick, and one
// in twenty changes cell. Without the grid they have no filter.
func plaza(withGrid bool) workload.Spec {
	return workload.Spec{Entities: 1000, Players: 1000, Twist: func(g *workload.Game) workload.Twist {
		update := func() {}
		if withGrid {
			update = followAvatars(g, viewRadius).Update
		}
		const steps = 4 * cellSize // of half a unit, across two cells
		tick := 0
		write := func() {
			tick++
			for i, e := range g.Entities {
				at := workload.Vec3{X: float32((i+tick)%steps) / 2, Z: float32(i / steps % (2 * cellSize))}
				workload.Position.Set(g.World, e, at)
			}
			update()
		}
		write()
		return workload.Twist{Write: write}
	}}
}
