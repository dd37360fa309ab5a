package codec

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACompiledCodecWritesAndRefusesWhatItsCodecDoes(t *testing.T) {
	type pose struct {
		Level  uint8
		At     [2]float64
		Turn   float32
		Counts [2]int16
	}
	type named struct {
		At   float64
		Name string
	}
	rng := rand.New(rand.NewPCG(1, 2))
	numbers := []float64{0, 0.005, -0.015, math.NaN(), math.Inf(1), math.MaxFloat32, maxSteps / 100, -1e300}
	for range 200 {
		numbers = append(numbers, rng.NormFloat64()*math.Pow(10, float64(rng.IntN(16))))
	}
	for _, step := range []float64{0.01, 2e38, 1e300} {
		for _, n := range numbers {
			for _, value := range []any{&pose{7, [2]float64{n, 1}, 2, [2]int16{-3, 4}}, &pose{Turn: float32(n)}, &named{n, "a"}} {
				v := reflect.ValueOf(value).Elem()
				c := Quantized(v.Type(), step)
				compiled := c.Compile()
				require.Equal(t, v.Type() == reflect.TypeFor[pose](), compiled.instructions != nil)
				want, wantErr := c.Append([]byte{9}, v)
				got, err := compiled.Append([]byte{9}, v)
				require.Equal(t, wantErr, err)
				require.Equal(t, want, got)
			}
		}
	}
}
