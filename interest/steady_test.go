package interest_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// A meadow is an action game: 3,000 creatures and 80 avatars walk on a field of 600 by 600.
type meadow struct {
	world    *ecs.World
	srv      *server.Server
	grid     *interest.Grid
	walkers  []ecs.Entity // the avatars come first
	headings []float64
	rng      *rand.Rand
	ticks    int
}

const (
	meadowSide    = 600
	meadowPlayers = 80
)

func newMeadow(tb testing.TB) *meadow {
	shared, err := schema.New(schema.Share(Position, schema.Reliable))
	require.NoError(tb, err)
	m := &meadow{world: ecs.NewWorld(), rng: rand.New(rand.NewPCG(1, 1))}
	m.srv = server.New(m.world, shared, server.Config{})
	m.grid, err = interest.New2D(m.srv, m.world, Position, ground, interest.Config{CellSize: 30, Hysteresis: 2})
	require.NoError(tb, err)
	for range meadowPlayers + 3000 {
		e := spawn(m.world, Vec{X: meadowSide * m.rng.Float64(), Y: meadowSide * m.rng.Float64()})
		require.NoError(tb, m.grid.Add(e))
		m.walkers = append(m.walkers, e)
		m.headings = append(m.headings, 2*math.Pi*m.rng.Float64())
	}
	for _, avatar := range m.walkers[:meadowPlayers] {
		p := m.srv.AddPlayer()
		require.NoError(tb, m.srv.MarkPlayerReady(p))
		_, err := m.grid.Follow(p, interest.Radius(60), avatar)
		require.NoError(tb, err)
	}
	for range 300 {
		m.walk()
		m.grid.Update()
		m.collect()
	}
	return m
}

// walk moves every avatar and a third of the creatures.
func (m *meadow) walk() {
	m.ticks++
	for i, e := range m.walkers {
		if i >= meadowPlayers && (i+m.ticks)%3 != 0 {
			continue
		}
		m.headings[i] += 0.05 * m.rng.NormFloat64()
		dy, dx := math.Sincos(m.headings[i])
		p := Position.Mut(m.world, e)
		p.X += 0.1 * dx
		p.Y += 0.1 * dy
		if min(p.X, p.Y) < 0 || max(p.X, p.Y) > meadowSide {
			m.headings[i] += math.Pi
			p.X -= 0.1 * dx
			p.Y -= 0.1 * dy
		}
	}
}

func (m *meadow) collect() {
	for range m.srv.CollectUpdates() {
		continue
	}
}

func BenchmarkSteadyUpdate(b *testing.B) {
	m := newMeadow(b)
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		m.collect()
		m.walk()
		b.StartTimer()
		m.grid.Update()
	}
}

// Now and then a list reaches a new largest size, and the race detector makes each of those allocate twice.
func TestAnActionGamesTickHardlyAllocates(t *testing.T) {
	m := newMeadow(t)
	assert.LessOrEqual(t, testing.AllocsPerRun(200, func() {
		m.walk()
		m.grid.Update()
		m.collect()
	}), 1.0)
}

func TestAWideViewpointTakesItsCellsAlongWhenItJumps(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 1})
	p := g.Join()
	v := g.watch(p.ID, interest.Radius(50)) // about 8,000 cells
	x := 0.0
	allocations := testing.AllocsPerRun(5, func() {
		x -= 1000
		g.Must(v.MoveTo(interest.Point{X: x}))
		g.grid.Update()
	})
	assert.Less(t, allocations, 100.0)

	near := g.add(Vec{X: x + 49})
	far := g.add(Vec{X: x + 1000})
	g.tick()
	assert.True(t, p.Has(near))
	assert.False(t, p.Has(far))
}
