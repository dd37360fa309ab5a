package interest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/server"
)

// updatesOfTwelve changes e's unreliable value in twelve ticks, and returns how many of them reach p.
func (g *game) updatesOfTwelve(p *inmemory.Player, e ecs.Entity) (updates int) {
	inmemory.X.Add(g.World, e)
	g.tick()
	for range 12 {
		*inmemory.X.Mut(g.World, e)++
		g.tick()
		if want, _ := inmemory.X.Get(g.World, e); want == inmemory.Get(p, e, inmemory.X) {
			updates++
		}
	}
	return updates
}

func TestAFarEntityIsSlowedAndTheBorderDoesNotFlicker(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 10, Hysteresis: 1, Far: 2})
	p, beside, e := g.Join(), g.Join(), g.add(Vec{X: 5, Y: 5})
	v := g.watch(p.ID, interest.Radius(50))
	_, err := g.grid.Follow(beside.ID, interest.Radius(50), e)
	require.NoError(t, err)
	g.tick()
	type stop struct {
		x       float64
		updates int
	}
	for _, s := range []stop{{10.9, 12}, {11.1, 3}, {9.1, 3}, {8.9, 12}} {
		Position.Mut(g.World, e).X = s.x
		assert.Equal(t, s.updates, g.updatesOfTwelve(p, e), "the entity at %v", s.x)
		assert.Equal(t, 12, g.updatesOfTwelve(beside, e))
	}
	for _, s := range []stop{{13.9, 12}, {14.1, 3}, {13.1, 3}, {12.9, 12}} {
		g.Must(v.MoveTo(interest.Point{X: s.x, Y: 5}))
		assert.Equal(t, s.updates, g.updatesOfTwelve(p, e), "the viewpoint at %v", s.x)
	}
}

func TestAnyViewpointMakesAnEntityNearAndRemoveEndsTheInterval(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 10, Far: 10, FarInterval: 6})
	p, e, team := g.Join(), g.add(Vec{X: 45, Y: 5}), g.Filter()
	g.watch(p.ID, interest.Radius(50))
	_, err := g.grid.Watch(team, interest.Radius(5), interest.Point{X: 45, Y: 5})
	require.NoError(t, err)
	assert.Equal(t, 2, g.updatesOfTwelve(p, e))
	team.Add(p.ID)
	assert.Equal(t, 12, g.updatesOfTwelve(p, e))
	team.Remove(p.ID)
	assert.Equal(t, 2, g.updatesOfTwelve(p, e))
	g.grid.Remove(e)
	g.Must(g.SetNetworked(e, filter.All))
	assert.Equal(t, 12, g.updatesOfTwelve(p, e))
}

func TestABadFarSettingIsRefused(t *testing.T) {
	g := newGame(t, true, interest.Config{CellSize: 1})
	_, err := interest.New2D(g.Server, g.World, Position, ground, interest.Config{CellSize: 1, Far: -1})
	require.ErrorIs(t, err, interest.ErrBadShape)
	_, err = interest.New2D(g.Server, g.World, Position, ground, interest.Config{CellSize: 1, FarInterval: 256})
	require.ErrorIs(t, err, server.ErrOutOfRange)
}
