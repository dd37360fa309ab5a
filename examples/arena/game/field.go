package game

import "math"

// Vec is a place or a direction, in metres from the middle of the field. Y points down.
type Vec struct{ X, Y float64 }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Scale returns v times k.
func (v Vec) Scale(k float64) Vec { return Vec{v.X * k, v.Y * k} }

// Len returns v's length.
func (v Vec) Len() float64 { return math.Hypot(v.X, v.Y) }

// Unit returns v's direction, or zero if it has none. It goes by the angle, since dividing by the
// length would let a player with tiny enough numbers run faster.
func (v Vec) Unit() Vec {
	if v == (Vec{}) {
		return v
	}
	y, x := math.Sincos(math.Atan2(v.Y, v.X))
	return Vec{x, y}
}

// The field's measures, in metres.
const (
	Width  = 48.0
	Height = 27.0
	Radius = 0.6 // of a fighter
	Sight  = 9.0 // how far a fighter sees, and shoots
)

// A Circle is a pillar, or a fighter as a target.
type Circle struct {
	At     Vec
	Radius float64
}

// Pillars stop fighters and shots. Both ends have them, so they are never sent.
var Pillars = []Circle{
	{Vec{0, 0}, 2.2},
	{Vec{-7, -6}, 1.6}, {Vec{7, 6}, 1.6},
	{Vec{-6, 7}, 1.1}, {Vec{6, -7}, 1.1},
	{Vec{-13, 1.5}, 1.3}, {Vec{13, -1.5}, 1.3},
	{Vec{-16, -8}, 1}, {Vec{16, 8}, 1},
	{Vec{-15, 9}, 1.7}, {Vec{15, -9}, 1.7},
	{Vec{-0.5, -10}, 0.9}, {Vec{0.5, 10}, 0.9},
}

// confine returns the nearest place to at where a fighter can stand.
func confine(at Vec) Vec {
	for _, p := range Pillars {
		if out := at.Sub(p.At); out.Len() < p.Radius+Radius {
			at = p.At.Add(out.Unit().Scale(p.Radius + Radius))
		}
	}
	const x, y = Width/2 - Radius, Height/2 - Radius
	return Vec{min(max(at.X, -x), x), min(max(at.Y, -y), y)}
}

// distance returns how far a ray goes before it meets c, or infinity if it misses.
func (c Circle) distance(from, direction Vec) float64 {
	to := c.At.Sub(from)
	along, aside := to.X*direction.X+to.Y*direction.Y, to.X*direction.Y-to.Y*direction.X
	if along < 0 || math.Abs(aside) > c.Radius {
		return math.Inf(1)
	}
	return max(along-math.Sqrt(c.Radius*c.Radius-aside*aside), 0)
}

// reach returns how far a shot goes if it meets no fighter.
func reach(from, direction Vec) float64 {
	far := Sight
	for _, p := range Pillars {
		far = min(far, p.distance(from, direction))
	}
	return far
}
