package interest

import (
	"fmt"
	"math"
)

// Point is a place or a direction. A grid of two dimensions ignores Z.
type Point struct{ X, Y, Z float64 }

func (p Point) plus(q Point) Point    { return Point{p.X + q.X, p.Y + q.Y, p.Z + q.Z} }
func (p Point) times(f float64) Point { return Point{p.X * f, p.Y * f, p.Z * f} }
func (p Point) dot(q Point) float64   { return p.X*q.X + p.Y*q.Y + p.Z*q.Z }

func (p Point) cross(q Point) Point {
	return Point{p.Y*q.Z - p.Z*q.Y, p.Z*q.X - p.X*q.Z, p.X*q.Y - p.Y*q.X}
}

// unit returns p with length 1, and whether it has a direction.
func (p Point) unit() (Point, bool) {
	length := math.Hypot(math.Hypot(p.X, p.Y), p.Z)
	return Point{p.X / length, p.Y / length, p.Z / length}, isLength(length) && length > 0
}

// inRange reports whether p, which is in cells, is within maxCoordinate of the origin. It is false for NaN.
func (p Point) inRange() bool {
	return math.Abs(p.X) <= maxCoordinate && math.Abs(p.Y) <= maxCoordinate && math.Abs(p.Z) <= maxCoordinate
}

func (p Point) floor() key {
	return key{int64(math.Floor(p.X)), int64(math.Floor(p.Y)), int64(math.Floor(p.Z))}
}

func badPosition(p Point) error {
	return fmt.Errorf("%w: %v must be finite and within %d cells of the origin", ErrBadPosition, p, int64(maxCoordinate))
}

// space converts the game's units into cells. All geometry in this package is measured in cells.
type space struct {
	flat     bool
	cellSize float64
	slack    float64 // the hysteresis, in cells
}

func (s *space) scale(p Point) Point {
	if s.flat {
		return Point{X: p.X / s.cellSize, Y: p.Y / s.cellSize}
	}
	return Point{p.X / s.cellSize, p.Y / s.cellSize, p.Z / s.cellSize}
}

// measure returns the volume of a shape that is sound and within maxCells.
func (s *space) measure(shape Shape) (volume, error) {
	if shape == nil {
		return volume{}, fmt.Errorf("%w: nil", ErrBadShape)
	}
	vol, err := shape.volume(*s)
	if err != nil {
		return volume{}, err
	}
	across := func(width float64) float64 { return math.Ceil(width+4*s.slack) + 1 }
	count := across(vol.width.X) * across(vol.width.Y)
	if !s.flat {
		count *= across(vol.width.Z)
	}
	if count > maxCells || math.IsNaN(count) {
		return volume{}, fmt.Errorf("%w: %T %[2]v spans up to %.6g cells of size %v, and the limit is %d; use larger cells, or Always",
			ErrTooManyCells, shape, count, s.cellSize, maxCells)
	}
	return vol, nil
}

// span returns the first and last cell of the box around a volume that is grown by margin.
func (s *space) span(vol *volume, at Point, margin float64) (low, high key) {
	grow := Point{margin, margin, margin}
	low, high = at.plus(vol.low).plus(grow.times(-1)).floor(), at.plus(vol.high).plus(grow).floor()
	if s.flat {
		low.z, high.z = 0, 0
	}
	return low, high
}

// volume is a shape in cells, around the origin: what lies in its box, its sphere and its slabs.
type volume struct {
	low, high Point
	width     Point   // the most that high-low can be, however the shape is turned
	radius    float64 // 0: no sphere
	slabs     []slab
}

// slab is the points whose product with normal is from low to high.
type slab struct {
	normal    Point
	low, high float64
}

// touches reports whether the volume, moved to at, meets cell k grown by margin.
func (vol *volume) touches(at Point, k key, margin float64) bool {
	half := 0.5 + margin
	centre := Point{float64(k.x) + 0.5 - at.X, float64(k.y) + 0.5 - at.Y, float64(k.z) + 0.5 - at.Z}
	if vol.radius > 0 {
		gap := Point{gapTo(centre.X, half), gapTo(centre.Y, half), gapTo(centre.Z, half)}
		if gap.dot(gap) > vol.radius*vol.radius {
			return false
		}
	}
	if !overlaps(at.X+vol.low.X, at.X+vol.high.X, k.x, margin) ||
		!overlaps(at.Y+vol.low.Y, at.Y+vol.high.Y, k.y, margin) ||
		!overlaps(at.Z+vol.low.Z, at.Z+vol.high.Z, k.z, margin) {
		return false
	}
	for _, s := range vol.slabs {
		middle := centre.dot(s.normal)
		reach := half * (math.Abs(s.normal.X) + math.Abs(s.normal.Y) + math.Abs(s.normal.Z))
		if middle+reach < s.low || middle-reach > s.high {
			return false
		}
	}
	return true
}

// gapTo returns how far 0 is from the interval that reaches half each way from centre.
func gapTo(centre, half float64) float64 {
	gap := math.Abs(centre) - half
	return (gap + math.Abs(gap)) / 2 // max(gap, 0), without its care for NaN
}

// overlaps is touches along one axis. A cell has its low border but not its high one.
func overlaps(low, high float64, cell int64, margin float64) bool {
	return high+margin >= float64(cell) && low-margin < float64(cell+1)
}
