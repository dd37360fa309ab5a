package writable_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/schema/writable"
)

func TestFiniteLooksEverywhere(t *testing.T) {
	for _, f := range []float64{1, math.NaN(), math.Inf(-1)} {
		for _, v := range []any{
			f, float32(f), complex(0, f), &f, []any{nil, f}, [1]float64{f}, struct{ hidden float64 }{f},
			map[float64]int{f: 0}, map[int]float64{0: f},
		} {
			require.Equal(t, f == 1, writable.Finite(reflect.ValueOf(v)), "%#v", v)
		}
	}
}

func TestACyclicValueIsNotFinite(t *testing.T) {
	type node struct{ Next *node }
	n := new(node)
	n.Next = n
	require.False(t, writable.Finite(reflect.ValueOf(n)))
}
