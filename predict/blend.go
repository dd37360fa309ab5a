package predict

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict/internal/blend"
)

// Blend says how part of a value is interpolated. By default floats blend, also inside structs and
// arrays, and everything else steps from one value to the next.
type Blend struct{ apply func(*blend.Shape) error }

// Discrete makes fields step although they are floats. A name may be a path, such as "Gun.Ammo".
func Discrete(fields ...string) Blend { return blendEach(fields, (*blend.Shape).Step) }

// Quaternion makes fields of four floats, or with no names the whole value, turn the short way.
func Quaternion(fields ...string) Blend { return blendEach(fields, (*blend.Shape).Turn) }

// Angle makes the floats of some fields, or with no names those of the whole value, turn the short way.
// period is a full turn, such as 360 or 2π. While an offset fades, a drawn angle may lie outside the
// range that the game keeps it in.
func Angle(period float64, fields ...string) Blend {
	return blendEach(fields, func(s *blend.Shape, field string) error { return s.Wrap(field, period) })
}

func blendEach(fields []string, apply func(*blend.Shape, string) error) Blend {
	if len(fields) == 0 {
		fields = []string{""}
	}
	return Blend{func(s *blend.Shape) (err error) {
		for _, field := range fields {
			err = errors.Join(err, apply(s, field))
		}
		return err
	}}
}

func newMixer[T any](t *common, c ecs.Component[T], blends []Blend) (m mixer[T], err error) {
	if _, _, err = t.entries(c); err != nil {
		return m, err
	}
	m.shape, err = blend.Of(reflect.TypeFor[T]())
	for _, b := range blends {
		if err == nil && b.apply != nil {
			err = b.apply(m.shape)
		}
	}
	if err != nil {
		return m, fmt.Errorf("predict: %s: %w: %w", c.Name(), facet.ErrMisuse, err)
	}
	return m, nil
}
