package interest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/internal/dev/inmemory"
)

const side = 4.0 // of the model's cells

// eye is the model's record of a viewpoint.
type eye struct {
	*interest.Viewpoint
	player *inmemory.Player // nil: the team
	shape  interest.Shape
	target ecs.Entity
	at     Vec
}

// model plays random moves, and works out the views from geometry alone.
type model struct {
	*game
	rng        *rand.Rand
	flat       bool
	hysteresis float64
	team       *filter.Source
	players    []*inmemory.Player
	entities   []ecs.Entity
	stealthy   map[ecs.Entity]bool // shown only to the team
	eyes       []*eye
}

func (m *model) vec(reach float64) Vec {
	v := Vec{(2*m.rng.Float64() - 1) * reach, (2*m.rng.Float64() - 1) * reach, (2*m.rng.Float64() - 1) * reach}
	if m.flat {
		v.Z = 0
	}
	return v
}

func (m *model) shape() interest.Shape {
	length := func() float64 { return 10 * m.rng.Float64() }
	if m.rng.IntN(2) == 0 {
		return interest.Radius(length())
	}
	return interest.Box{X: length(), Y: length(), Z: length()}
}

func (m *model) step() {
	i, p := m.rng.IntN(len(m.entities)), m.rng.IntN(len(m.players))
	e, v := m.entities[i], m.eyes[m.rng.IntN(len(m.eyes))]
	switch m.rng.IntN(24) {
	case 0:
		m.World.Delete(e)
		m.entities[i] = m.add(m.vec(16))
	case 1:
		Position.Remove(m.World, e)
	case 2:
		Position.Set(m.World, e, Vec{X: math.NaN()})
	case 3, 4, 5:
		Position.Set(m.World, e, m.vec(16))
	case 6:
		var rules []interest.Rule
		if m.stealthy[e] = !m.stealthy[e]; m.stealthy[e] {
			rules = append(rules, interest.Only(m.team))
		}
		m.grid.Remove(e)
		m.Must(m.grid.Add(e, rules...))
	case 7:
		m.team.Add(m.players[p].ID)
	case 8:
		m.team.Remove(m.players[p].ID)
	case 9:
		m.RemovePlayer(m.players[p].ID)
		m.players[p] = m.Join()
	case 10, 11, 12:
		v.Close()
		*v = *m.open()
	case 13:
		if shape := m.shape(); v.SetShape(shape) == nil {
			v.shape = shape
		}
	case 14:
		if at := m.vec(16); v.MoveTo(interest.Point(at)) == nil {
			v.target, v.at = 0, at
		}
	default:
		if at, by := Position.Mut(m.World, e), m.vec(2); at != nil {
			*at = Vec{at.X + by.X, at.Y + by.Y, at.Z + by.Z}
		}
	}
}

func (m *model) open() *eye {
	v, viewers := &eye{shape: m.shape(), at: m.vec(16)}, filter.Input(m.team)
	if m.rng.IntN(3) > 0 {
		v.player = m.players[m.rng.IntN(len(m.players))]
		viewers = v.player.ID
	}
	var err error
	if m.rng.IntN(3) > 0 {
		v.target = m.entities[m.rng.IntN(len(m.entities))]
		v.Viewpoint, err = m.grid.Follow(viewers, v.shape, v.target)
	} else {
		v.Viewpoint, err = m.grid.Watch(viewers, v.shape, interest.Point(v.at))
	}
	m.Must(err)
	return v
}

// reaches reports whether p has a viewpoint whose shape meets the box that around gives for each of
// e's coordinates.
func (m *model) reaches(p *inmemory.Player, e ecs.Entity, around func(float64) (low, high float64)) bool {
	to, ok := Position.Get(m.World, e)
	inTeam := m.team.Contains(p.ID)
	return ok && (inTeam || !m.stealthy[e]) && slices.ContainsFunc(m.eyes, func(v *eye) bool {
		from, ok := v.at, true
		if v.target != 0 {
			from, ok = Position.Get(m.World, v.target)
		}
		if !ok || v.player != p && (v.player != nil || !inTeam) {
			return false
		}
		gap := func(from, to float64) float64 {
			low, high := around(to)
			return max(0, low-from, from-high)
		}
		x, y, z := gap(from.X, to.X), gap(from.Y, to.Y), gap(from.Z, to.Z)
		if box, ok := v.shape.(interest.Box); ok {
			return x <= box.X && y <= box.Y && z <= box.Z
		}
		return math.Sqrt(x*x+y*y+z*z) <= float64(v.shape.(interest.Radius))
	})
}

func (m *model) play(t *testing.T) (stream []byte) {
	cell := func(c float64) (float64, float64) { return math.Floor(c/side) * side, math.Floor(c/side)*side + side }
	must, may := cell, cell
	if beyond := side + 3*m.hysteresis; m.hysteresis > 0 {
		must = func(c float64) (float64, float64) { return c, c }
		may = func(c float64) (float64, float64) { return c - beyond, c + beyond }
	}
	seen := 0
	for tick := range 120 {
		for range m.rng.IntN(20) {
			m.step()
		}
		m.tick()
		for _, p := range m.players {
			stream = append(stream, p.Bytes()...)
			for _, e := range m.entities {
				if p.Has(e) && !m.reaches(p, e, may) || !p.Has(e) && m.reaches(p, e, must) {
					t.Fatalf("tick %d: player %d has %v: %v", tick, p.ID, e, p.Has(e))
				}
			}
			seen += p.World.Len()
		}
	}
	require.Greater(t, seen, 200)
	for _, err := range m.faults {
		require.ErrorIs(t, err, interest.ErrBadPosition)
	}
	return stream
}

func newModel(t *testing.T, seed uint64, flat bool, hysteresis float64) *model {
	m := &model{
		game: newGame(t, flat, interest.Config{CellSize: side, Hysteresis: hysteresis, Near: 3}),
		rng:  rand.New(rand.NewPCG(seed, 0)), flat: flat, hysteresis: hysteresis, stealthy: map[ecs.Entity]bool{},
	}
	m.team = m.Filter()
	for range 4 {
		m.players = append(m.players, m.Join())
	}
	for range 40 {
		m.entities = append(m.entities, m.add(m.vec(16)))
	}
	for range 10 {
		m.eyes = append(m.eyes, m.open())
	}
	return m
}

func TestClientsHoldWhatGeometrySays(t *testing.T) {
	for seed := range uint64(8) {
		flat, hysteresis := seed%2 == 0, float64(seed/2%2)*0.7
		t.Run(fmt.Sprintf("seed %d flat %v hysteresis %v", seed, flat, hysteresis), func(t *testing.T) {
			m := newModel(t, seed, flat, hysteresis)
			m.play(t)
		})
	}
}

func TestTheSameMovesGiveTheSameBytes(t *testing.T) {
	require.True(t, slices.Equal(newModel(t, 1, true, 0.7).play(t), newModel(t, 1, true, 0.7).play(t)))
}

// clip returns the part of a convex polygon where side is not negative.
func clip(polygon []Vec, side func(Vec) float64) (kept []Vec) {
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		if side(a) >= 0 {
			kept = append(kept, a)
		}
		if f := side(a) / (side(a) - side(b)); (side(a) >= 0) != (side(b) >= 0) {
			kept = append(kept, Vec{a.X + f*(b.X-a.X), a.Y + f*(b.Y-a.Y), a.Z + f*(b.Z-a.Z)})
		}
	}
	return kept
}

// faces returns those of the unit cube whose lowest corner is given.
func faces(corner Vec) (all [][]Vec) {
	for face := range 6 {
		var polygon []Vec
		for _, uv := range [][2]float64{{0, 0}, {0, 1}, {1, 1}, {1, 0}} {
			var d [3]float64
			d[face%3], d[(face+1)%3], d[(face+2)%3] = float64(face/3), uv[0], uv[1]
			polygon = append(polygon, Vec{corner.X + d[0], corner.Y + d[1], corner.Z + d[2]})
		}
		all = append(all, polygon)
	}
	return all
}

func TestAFrustumShowsExactlyTheCellsThatItTouches(t *testing.T) {
	for _, flat := range []bool{true, false} {
		g, rng := newGame(t, flat, interest.Config{CellSize: 1}), rand.New(rand.NewPCG(1, 0))
		p := g.Join()
		for i := range 8 * 8 * 8 {
			if z := i/64 - 4; z == 0 || !flat {
				g.add(Vec{float64(i%8 - 4), float64(i/8%8 - 4), float64(z)})
			}
		}
		for range 12 {
			yaw, pitch, tip := rng.Float64()*7, rng.Float64()*2-1, Vec{rng.Float64(), -rng.Float64(), rng.Float64()}
			if flat {
				pitch = 0
			}
			lens := interest.Frustum{
				Forward:    interest.Point{X: math.Cos(yaw) * math.Cos(pitch), Y: math.Sin(yaw) * math.Cos(pitch), Z: math.Sin(pitch)},
				Up:         interest.Point{Z: 3},
				Horizontal: 0.2 + 2*rng.Float64(), Vertical: 0.2 + rng.Float64(), Far: 2 + 2*rng.Float64(),
			}
			v, err := g.grid.Watch(p.ID, lens, interest.Point(tip))
			require.NoError(t, err)
			g.tick()
			for e, corner := range Position.All(g.World) {
				want := slices.ContainsFunc(faces(corner), func(face []Vec) bool {
					for i, c := range face { // into the camera's frame, where it looks along X
						x, y, z := c.X-tip.X, c.Y-tip.Y, c.Z-tip.Z
						x, y = x*math.Cos(yaw)+y*math.Sin(yaw), y*math.Cos(yaw)-x*math.Sin(yaw)
						face[i] = Vec{x*math.Cos(pitch) + z*math.Sin(pitch), y, z*math.Cos(pitch) - x*math.Sin(pitch)}
					}
					for _, sign := range []float64{-1, 1} {
						face = clip(face, func(c Vec) float64 { return c.X*math.Tan(lens.Horizontal/2) + sign*c.Y })
						face = clip(face, func(c Vec) float64 { return c.X*math.Tan(lens.Vertical/2) + sign*c.Z })
					}
					return len(clip(face, func(c Vec) float64 { return lens.Far - c.X })) > 0
				})
				require.Equal(t, want, p.Has(e), "%+v from %v, cell %v", lens, tip, corner)
			}
			v.Close()
		}
	}
}
