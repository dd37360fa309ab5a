package interest

import (
	"fmt"
	"math"
)

// Shape is what a viewpoint sees around its place: a Radius, a Box or a Frustum.
type Shape interface {
	volume(s space) (volume, error)
}

// Radius is a circle or a sphere.
type Radius float64

func (r Radius) volume(s space) (volume, error) {
	if !isLength(float64(r)) {
		return volume{}, fmt.Errorf("%w: a Radius must be finite and not negative, but is %v", ErrBadShape, r)
	}
	vol, err := Box{float64(r), float64(r), float64(r)}.volume(s)
	vol.radius = vol.high.X
	return vol, err
}

// Box reaches this far each way along each axis, so it is twice as wide.
type Box struct{ X, Y, Z float64 }

func (b Box) volume(s space) (volume, error) {
	if !isLength(b.X) || !isLength(b.Y) || !s.flat && !isLength(b.Z) {
		return volume{}, fmt.Errorf("%w: a Box must be finite and not negative, but is %v", ErrBadShape, b)
	}
	half := s.scale(Point(b))
	return volume{low: half.times(-1), high: half, width: half.times(2)}, nil
}

// Frustum is what a camera sees: a pyramid with its tip at the viewpoint. In two dimensions it is
// a triangle, and Up and Vertical are ignored.
type Frustum struct {
	// Forward and Up are directions of any length. Up is +Y by default, and must not be along Forward.
	Forward, Up Point
	// Horizontal and Vertical are the full angles of view, in radians, between 0 and π.
	Horizontal, Vertical float64
	// Far is the distance along Forward to the pyramid's base.
	Far float64
}

func (f Frustum) volume(s space) (volume, error) {
	isAngle := func(a float64) bool { return a > 0 && a < math.Pi }
	switch {
	case !isAngle(f.Horizontal) || !s.flat && !isAngle(f.Vertical):
		return volume{}, fmt.Errorf("%w: a Frustum's angles must be between 0 and π radians, but are %v and %v",
			ErrBadShape, f.Horizontal, f.Vertical)
	case !isLength(f.Far):
		return volume{}, fmt.Errorf("%w: a Frustum's Far must be finite and not negative, but is %v", ErrBadShape, f.Far)
	case s.flat:
		f.Forward.Z = 0
		f.Up = Point{Z: 1}
		f.Vertical = 0
	case f.Up == Point{}:
		f.Up = Point{Y: 1}
	}
	forward, _ := f.Forward.unit()
	right, ok := forward.cross(f.Up).unit()
	if !ok {
		return volume{}, fmt.Errorf("%w: a Frustum's Forward %v and Up %v must be finite, not zero and not in line",
			ErrBadShape, f.Forward, f.Up)
	}
	far := f.Far / s.cellSize
	return pyramid(forward.times(far),
		right.times(far*math.Tan(f.Horizontal/2)), right.cross(forward).times(far*math.Tan(f.Vertical/2))), nil
}

// pyramid returns the volume with its tip at the origin and its corners at base ± right ± up. It
// has a slab for every direction that can separate it from a cell, so the test is exact: those of
// its faces, and those across one of its edges and one of the cell's.
func pyramid(base, right, up Point) volume {
	left, down := right.times(-1), up.times(-1)
	corners := [...]Point{
		base.plus(right).plus(up), base.plus(left).plus(up), base.plus(left).plus(down), base.plus(right).plus(down),
	}
	along := func(normal Point) slab {
		s := slab{normal: normal}
		for _, c := range corners {
			s.low, s.high = min(s.low, c.dot(normal)), max(s.high, c.dot(normal))
		}
		return s
	}
	const faces, edges = 5, 6
	axes := [...]Point{{X: 1}, {Y: 1}, {Z: 1}}
	slabs := append(make([]slab, 0, faces+edges*len(axes)), along(base))
	for i, c := range corners {
		slabs = append(slabs, along(c.cross(corners[(i+1)%len(corners)])))
	}
	for _, edge := range [edges]Point{right, up, corners[0], corners[1], corners[2], corners[3]} {
		for _, axis := range axes {
			slabs = append(slabs, along(edge.cross(axis)))
		}
	}
	x, y, z := along(axes[0]), along(axes[1]), along(axes[2])
	width := math.Sqrt(max(corners[0].dot(corners[0]), 4*(right.dot(right)+up.dot(up))))
	return volume{
		low: Point{x.low, y.low, z.low}, high: Point{x.high, y.high, z.high},
		width: Point{width, width, width}, slabs: slabs,
	}
}
