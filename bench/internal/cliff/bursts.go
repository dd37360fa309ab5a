package cliff

import (
	"bytes"
	"fmt"
	"runtime"
	"time"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/workload"
)

// A Burst is one costly tick after quiet ones, so it finds no scratch memory waiting for it.
type Burst struct {
	Name string
	// Limit is the most that the tick's time should be over its base's, and MemoryLimit the most that it should
	// allocate over the game's heap.
	Limit, MemoryLimit float64

	players, entities int
	radius            float64
	// The game starts in the first scene. The base leads to the second, and the burst to the third.
	scenes [3]scene
}

// A scene says where each entity is, and whether player 0 then sees it.
type scene func(i int) (at workload.Vec3, seen bool)

// Bursts returns every burst.
func Bursts() []Burst { return bursts(5000, 125*cellSize) }

func bursts(crowd int, wideRadius float64) []Burst {
	return []Burst{
		{"gather", 5, 2, crowd, crowd, viewRadius, [3]scene{alone(0), alone(1), together(0)}},
		{"scatter", 5, 8, crowd, crowd, viewRadius, [3]scene{together(0), together(1), alone(0)}},
		{"teleport", 5, 0.19, 1, 1001, wideRadius, [3]scene{
			traveller(0, wideRadius), traveller(cellSize, wideRadius), traveller(-4*wideRadius, wideRadius),
		}},
	}
}

// alone spreads the avatars out, so that each sees only itself. No two fields overlap.
func alone(field int) scene {
	const columns = 70
	return func(i int) (workload.Vec3, bool) {
		return workload.Vec3{X: float32((1 + field*columns + i%columns) * apart), Z: float32(i / columns * apart)}, i == 0
	}
}

// together puts all avatars in one cell. No two squares are in view of each other.
func together(square int) scene {
	return func(int) (workload.Vec3, bool) { return workload.Vec3{X: float32(-square * apart)}, true }
}

// traveller puts the one avatar at x. Half of the other entities stand near the origin, and half four radii west.
func traveller(x, radius float64) scene {
	return func(i int) (workload.Vec3, bool) {
		if i == 0 {
			return workload.Vec3{X: float32(x)}, true
		}
		west := i%2 == 0
		at := workload.Vec3{X: float32(i % 32 * cellSize), Z: float32(i / 32 * cellSize)}
		if west {
			at.X -= float32(4 * radius)
		}
		return at, west == (x < 0)
	}
}

// A BurstSample is what one round of a burst cost.
type BurstSample struct {
	BaseMicros, Micros float64
	// Allocated is the bytes that the burst allocated, and Heap those that the game held before it.
	Allocated, Heap float64
}

// Measure plays the burst in a new game. It fails if a real client of player 0 ever holds the wrong view.
func (b Burst) Measure() (sample BurstSample, err error) {
	empty := measure.Heap()
	game, err := workload.NewGame(workload.Spec{Entities: b.entities, Players: b.players})
	if err != nil {
		return sample, err
	}
	s := stage{Game: game, grid: followAvatars(game, b.radius), view: ecs.NewWorld()}
	s.client = client.New(s.view, game.Schema, client.Config{})
	s.play(b.scenes[0])
	s.rest()
	sample.BaseMicros, _ = s.play(b.scenes[1])
	s.rest()
	sample.Heap = measure.Heap() - empty
	sample.Micros, sample.Allocated = s.play(b.scenes[2])
	return sample, game.Err()
}

// A stage is a game in a grid, with a client for player 0.
type stage struct {
	*workload.Game
	grid   *interest.Grid
	view   *ecs.World
	client *client.Client
}

// play moves the entities to a scene and checks the view. It returns the cost of the grid's update and the collect.
func (s *stage) play(to scene) (micros, allocated float64) {
	want := ecs.NewWorld()
	for i, e := range s.Entities {
		at, seen := to(i)
		if was, _ := workload.Position.Get(s.World, e); was != at {
			workload.Position.Set(s.World, e, at)
		}
		if seen {
			copied := want.Spawn()
			health, _ := workload.Health.Get(s.World, e)
			workload.Position.Set(want, copied, at)
			workload.Health.Set(want, copied, health)
		}
	}
	var frame []byte
	var before, after runtime.MemStats
	runtime.GC() // or one would run beside the tick for the garbage of others
	runtime.ReadMemStats(&before)
	start := time.Now()
	s.grid.Update()
	s.Collect(func(buf []byte) { frame = bytes.Clone(buf) })
	took := time.Since(start)
	runtime.ReadMemStats(&after)

	s.Note(s.client.Apply(frame))
	if got, want := workload.Sum(s.view), workload.Sum(want); got != want {
		s.Note(fmt.Errorf("player 0's client holds %v, but should see %v", got, want))
	}
	return float64(took) / float64(time.Microsecond), float64(after.TotalAlloc - before.TotalAlloc)
}

// rest runs enough quiet ticks for the server and the grid to let go of their scratch memory.
func (s *stage) rest() {
	for range measure.Warmup {
		s.grid.Update()
		s.Collect(func(buf []byte) { s.Note(s.client.Apply(buf)) })
	}
}
