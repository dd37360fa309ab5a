package interest_test

import (
	"errors"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

type game struct {
	*inmemory.Game
	grid   *interest.Grid
	faults []error
}

func newGame(t *testing.T, flat bool, cfg interest.Config) *game {
	g := &game{Game: inmemory.New(t, schema.Share(Position, schema.Reliable), schema.Share(inmemory.X, schema.Unreliable))}
	cfg.OnError = func(err error) { g.faults = append(g.faults, err) }
	var err error
	if flat {
		g.grid, err = interest.New2D(g.Server, g.World, Position, ground, cfg)
	} else {
		g.grid, err = interest.New3D(g.Server, g.World, Position, xyz, cfg)
	}
	require.NoError(t, err)
	return g
}

func (g *game) add(at Vec, rules ...interest.Rule) ecs.Entity {
	e := spawn(g.World, at)
	g.Must(g.grid.Add(e, rules...))
	return e
}

func (g *game) watch(viewers filter.Input, shape interest.Shape) *interest.Viewpoint {
	v, err := g.grid.Watch(viewers, shape, interest.Point{X: 5, Y: 5})
	g.Must(err)
	return v
}

func (g *game) tick() {
	g.grid.Update()
	g.Tick()
}

func TestBordersDoNotFlicker(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 10, Hysteresis: 1})
	p, e := g.Join(), g.add(Vec{X: 5, Y: 5})
	v := g.watch(p.ID, interest.Radius(2))
	type stop struct {
		x    float64
		seen bool
	}
	for _, s := range []stop{{9.9, true}, {10.9, true}, {11.1, false}, {9.1, false}, {8.9, true}} {
		Position.Mut(g.World, e).X = s.x
		g.tick()
		assert.Equal(t, s.seen, p.Has(e), "the entity at %v", s.x)
	}
	for _, s := range []stop{{13.9, true}, {14.1, false}, {13.1, false}, {12.9, true}} {
		g.Must(v.MoveTo(interest.Point{X: s.x, Y: 5}))
		g.tick()
		assert.Equal(t, s.seen, p.Has(e), "the viewpoint at %v", s.x)
	}
}

func TestABadPositionHidesAndIsReportedOnce(t *testing.T) {
	g := newGame(t, false, interest.Config{CellSize: 10, Rules: []interest.Rule{interest.Always(filter.Owner)}})
	owner, other, e, rock := g.Join(), g.Join(), g.add(Vec{}), g.add(Vec{})
	g.Must(g.SetOwner(e, owner.ID))
	g.watch(other.ID, interest.Radius(20))
	_, err := g.grid.Follow(owner.ID, interest.Radius(20), e)
	require.NoError(t, err)
	for i, bad := range []*Vec{{X: math.NaN()}, {Y: math.Inf(-1)}, {Z: 1e300}, nil} {
		Position.Set(g.World, e, Vec{})
		g.tick()
		require.True(t, other.Has(e) && owner.Has(rock))
		for range 3 {
			if Position.Remove(g.World, e); bad != nil {
				Position.Set(g.World, e, *bad)
			}
			g.tick()
		}
		assert.Equal(t, []bool{true, false, false}, []bool{owner.Has(e), other.Has(e), owner.Has(rock)})
		require.Len(t, g.faults, i+1)
		assert.ErrorIs(t, g.faults[i], interest.ErrBadPosition)
		assert.ErrorContains(t, g.faults[i], e.String())
	}
	g.faults = nil
	g.Must(g.grid.Add(g.World.Spawn()))
	g.tick()
	require.Len(t, g.faults, 1)
	assert.ErrorContains(t, g.faults[0], "it has none")
}

func TestBadArgumentsAreRefused(t *testing.T) {
	g := newGame(t, false, interest.Config{CellSize: 1})
	p, e, ahead := g.Join(), g.add(Vec{X: 5, Y: 5}), interest.Point{X: 1}
	v := g.watch(p.ID, interest.Radius(19.5))
	for shape, want := range map[interest.Shape]error{
		nil:                          interest.ErrBadShape,
		interest.Radius(-1):          interest.ErrBadShape,
		interest.Radius(math.Inf(1)): interest.ErrBadShape,
		interest.Box{Z: math.NaN()}:  interest.ErrBadShape,
		interest.Radius(19.6):        interest.ErrTooManyCells,
		interest.Radius(1e308):       interest.ErrTooManyCells,

		interest.Frustum{Forward: ahead, Horizontal: 90, Vertical: 60, Far: 1}:          interest.ErrBadShape,
		interest.Frustum{Horizontal: 1, Vertical: 1, Far: 1}:                            interest.ErrBadShape,
		interest.Frustum{Forward: ahead, Up: ahead, Horizontal: 1, Vertical: 1, Far: 1}: interest.ErrBadShape,
		interest.Frustum{Forward: ahead, Horizontal: 3, Vertical: 3, Far: 1e308}:        interest.ErrTooManyCells,
	} {
		assert.ErrorIs(t, v.SetShape(shape), want, "%v", shape)
	}
	assert.ErrorContains(t, v.SetShape(interest.Radius(1e6)), "the limit is 65536")
	assert.ErrorIs(t, v.MoveTo(interest.Point{Y: math.NaN()}), interest.ErrBadPosition)
	for viewers, want := range map[filter.Input]error{
		nil: filter.ErrBad, filter.Owner: filter.ErrBad, filter.AllOf(): filter.ErrBad, p.ID + 1: filter.ErrUnknownPlayer,
	} {
		_, err := g.grid.Follow(viewers, interest.Radius(1), e)
		assert.ErrorIs(t, err, want)
	}
	_, err := g.grid.Follow(p.ID, interest.Radius(1), 0)
	assert.ErrorIs(t, err, server.ErrNotAlive)
	assert.ErrorIs(t, g.grid.Add(0), server.ErrNotAlive)
	g.tick()
	assert.True(t, p.Has(e), "the viewpoint is as it was")

	for _, cfg := range []interest.Config{{}, {CellSize: math.NaN()}, {CellSize: 1, Hysteresis: -1}, {CellSize: 1, NearPriority: -1}} {
		_, err := interest.New2D(g.Server, g.World, Position, ground, cfg)
		assert.ErrorIs(t, err, server.ErrOutOfRange)
	}
}

func TestABadRuleShowsAnEntityToNobody(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 10})
	p := g.Join()
	g.watch(p.ID, interest.Radius(1))
	for _, rule := range []interest.Rule{nil, interest.Always(nil), func(filter.Input) filter.Input { return nil }} {
		e := g.add(Vec{})
		g.tick()
		require.ErrorIs(t, g.grid.Add(e, rule), filter.ErrBad)
		g.tick()
		assert.False(t, p.Has(e))
	}
}

func TestAViewpointFollowsItsViewers(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 10})
	p, e, awake := g.Join(), g.add(Vec{}), false
	g.watch(filter.Func(func(filter.Player) bool { return awake }), interest.Radius(1))
	g.watch(filter.Alias("guard"), interest.Radius(1))
	for i, change := range []func(){
		func() {}, func() { awake = true }, func() { awake = false }, func() { g.Must(g.AddPlayerAlias(p.ID, "guard")) },
	} {
		change()
		g.tick()
		assert.Equal(t, i%2 == 1, p.Has(e))
	}
}

func TestWhatIsNearIsSentMoreOften(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 10, Near: 2, NearPriority: 8})
	p := g.Join()
	g.watch(p.ID, interest.Radius(100))
	var near, far ecs.Entity
	for range 400 {
		near, far = g.add(Vec{}), g.add(Vec{X: 50})
		inmemory.X.Add(g.World, near)
		inmemory.X.Add(g.World, far)
	}
	g.SetBudget(p.ID, 1100)
	fresh := map[ecs.Entity]int{}
	for tick := range int32(200) {
		inmemory.X.Set(g.World, near, tick)
		inmemory.X.Set(g.World, far, tick)
		g.tick()
		for _, e := range []ecs.Entity{near, far} {
			if inmemory.Get(p, e, inmemory.X) == tick {
				fresh[e]++
			}
		}
	}
	assert.Greater(t, fresh[near], 4*fresh[far])
	assert.Greater(t, fresh[far], 1)
}

func TestClosingUndoesEverything(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 10})
	p, e := g.Join(), g.add(Vec{}, interest.Always(filter.All))
	v, err := g.grid.Follow(filter.All, interest.Radius(1), e)
	require.NoError(t, err)
	g.tick()
	g.grid.Close()
	g.tick()
	assert.False(t, p.Has(e))
	assert.ErrorIs(t, g.grid.Add(e), interest.ErrClosed)
	assert.ErrorIs(t, v.MoveTo(interest.Point{}), interest.ErrClosed)
	for id := range g.World.IDs(e) {
		assert.Equal(t, Position.Name(), id.Name())
	}
}

func TestWhatHasGoneLeavesNoMemoryBehind(t *testing.T) {
	srv, world := newServer()
	grid, err := interest.New2D(srv, world, Position, ground, interest.Config{CellSize: 1, Near: 1})
	require.NoError(t, err)
	require.NoError(t, srv.MarkPlayerReady(srv.AddPlayer()))
	x := 0.0
	heapAfter := func(visits int) int {
		for range visits {
			x += 10
			p, e := srv.AddPlayer(), spawn(world, Vec{X: x})
			check(grid.Add(e))
			_, err := grid.Watch(p, interest.Radius(1), interest.Point{X: x})
			check(err)
			_, err = grid.Follow(srv.Filter(p), interest.Radius(1), e)
			check(err)
			grid.Update()
			srv.CollectUpdates()(func(filter.Player, []byte) bool { return true })
			srv.RemovePlayer(p)
			world.Delete(e)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		runtime.KeepAlive(grid)
		return int(stats.HeapAlloc)
	}
	const visits = 3000
	before := heapAfter(200)
	assert.Less(t, heapAfter(visits)-before, 16*visits)
}

func TestASteadyUpdateAllocatesNothing(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 1, Hysteresis: 0.1, Near: 1})
	e := g.add(Vec{})
	_, err := g.grid.Follow(g.Join().ID, interest.Radius(3), e)
	require.NoError(t, err)
	walk := func() {
		Position.Mut(g.World, e).X += 0.7
		g.grid.Update()
	}
	for range 200 {
		walk()
	}
	assert.Zero(t, testing.AllocsPerRun(200, walk))
}

func TestWhatMovedWhileItsViewersWereBadAppearsOnceTheyAreGood(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 10, Near: 20})
	p, team, e := g.Join(), g.Filter(), g.add(Vec{})
	g.watch(team, interest.Radius(20))
	g.tick()
	require.Error(t, team.Set(nil))
	Position.Set(g.World, e, Vec{X: 15})
	g.tick()
	require.False(t, p.Has(e))
	require.ErrorIs(t, errors.Join(g.faults...), filter.ErrBad)
	g.Must(team.Set(p.ID))
	g.tick()
	require.True(t, p.Has(e))
}
