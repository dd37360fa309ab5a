package blend

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/core/mem"
)

type body struct {
	Name string
	Turn [4]float32
	Gun  struct {
		Ammo int
		Heat float64
	}
	Trail []float64
}

func shapeOfBody(t *testing.T) *Shape {
	s, err := Of(reflect.TypeFor[body]())
	require.NoError(t, err)
	require.NoError(t, s.Turn("Turn"))
	return s
}

func TestWriteChangesOnlyTheFloatsInsideAValue(t *testing.T) {
	s, v := shapeOfBody(t), body{Name: "a", Trail: []float64{9}}
	want := v
	want.Turn, want.Gun.Heat = [4]float32{1, 2, 3, 4}, 5
	s.Write(mem.Bytes(&v), []float64{1, 2, 3, 4, 5})
	assert.Equal(t, want, v)
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, s.Read(nil, mem.Bytes(&v)))
}

func TestAnyFieldMayBeCalledDiscrete(t *testing.T) {
	s := shapeOfBody(t)
	for _, field := range []string{"Name", "Gun.Ammo", "Gun.Heat", "Turn.3", ""} {
		assert.NoError(t, s.Step(field), field)
	}
	for _, field := range []string{"Gu", "Gun.Range", "Name.X"} {
		assert.ErrorContains(t, s.Step(field), "has no field", field)
	}
}

func TestAnOffsetBetweenRotationsGoesTheShortWay(t *testing.T) {
	s := shapeOfBody(t)
	offset, to := []float64{0, 0, -math.Sin(0.1), -math.Cos(0.1), 0}, []float64{0, 0, 0, 1, 0}
	assert.InDelta(t, 0.1, s.Subtract(offset, to), 1e-3)
	s.Add(to, offset, 0.5)
	assert.InDeltaSlice(t, []float64{0, 0, math.Sin(0.05), math.Cos(0.05), 0}, to, 1e-9)
}

func TestATypeWithTooManyFloatsIsRefused(t *testing.T) {
	_, err := Of(reflect.TypeFor[[maxFloats + 1]float32]())
	assert.ErrorContains(t, err, "over 4096 floats")
}

func TestAFloatThatIsNotFiniteStepsAndLeavesTheOthersSmooth(t *testing.T) {
	s, err := Of(reflect.TypeFor[[4]float64]())
	require.NoError(t, err)
	never := math.Inf(1)
	from, to := []float64{0, never, never, 1}, []float64{2, never, 1, math.NaN()}
	s.Mix(from, to, 0.5)
	assert.Equal(t, []float64{1, never, never, 1}, from)
	assert.InDelta(t, 1, s.Subtract(from, to), 0)
	assert.Equal(t, []float64{-1, 0, 0, 0}, from)
}
