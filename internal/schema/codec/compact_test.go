package codec

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRoundingStaysWithinHalfAStep(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for step, c := range map[float64]*Codec{
		0.01:         Quantized(of[float64](), 0.01),
		200.0 / 1023: Bounded(of[float64](), -100, 100, 10),
	} {
		for range 1000 {
			x := rng.Float64()*200 - 100
			got := roundTrip(t, c, x)
			require.InDelta(t, x, got, step/2+1e-12)
			require.Equal(t, math.Float64bits(got), math.Float64bits(roundTrip(t, c, got)), "rounding again changes nothing")
		}
	}
}

func TestValuesOutOfRangeNameTheirField(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []*Codec{Quantized(of[[2]vec](), 0.01), Bounded(of[[2]vec](), -1, 1, 8)} {
		for _, bad := range []float32{nan, inf, -inf, 1e30} {
			_, err := encode(c, [2]vec{1: {Y: bad}})
			require.ErrorContains(t, err, "element [1].Y: ")
		}
	}
	_, err := encode(Quantized(of[[]vec](), 1), []vec{{Z: nan}})
	require.ErrorContains(t, err, "element [0].Z: NaN")
	_, err = encode(Bounded(of[uint64](), 0, 3, 2), uint64(math.MaxUint64))
	require.ErrorContains(t, err, "outside 0 to 3")
	_, err = encode(Quaternion(of[quat](), 10), quat{Z: math.NaN(), W: 1})
	require.ErrorContains(t, err, "field Z: NaN")
	_, err = encode(Quaternion(of[quat](), 10), quat{})
	require.ErrorContains(t, err, "length is 0")
}

func TestBytesOutOfRangeAreRefused(t *testing.T) {
	varint := func(n int64) []byte { return binary.AppendVarint(nil, n) }
	second := func(_ any, err error) error { return err }
	list := Names([]string{"a"})
	for want, err := range map[string]error{
		"300 is out of range for uint8":  second(decode[uint8](Varint(of[uint8]()), varint(300))),
		"-129 is out of range for int8":  second(decode[int8](Varint(of[int8]()), varint(-129))),
		"out of range for uint32":        second(decode[uint32](Varint(of[uint32]()), varint(-1))),
		"out of range for float32":       second(decode[float32](Quantized(of[float32](), 1e38), varint(4))),
		"out of range for float64":       second(decode[float64](Quantized(of[float64](), 1), varint(maxSteps+1))),
		"3 is outside 0 to 2":            second(decode[int](Bounded(of[int](), 0, 2, 2), []byte{3})),
		"bits after the value":           second(decode[int](Bounded(of[int](), 0, 2, 2), []byte{4})),
		"not a unit quaternion":          second(decode[quat](Quaternion(of[quat](), 10), make([]byte, 4))),
		"has no name number 2":           second(decode[string](list, []byte{4, 0})),
		"has no name number -1":          second(decode[string](list, []byte{1, 0})),
		"name number 1 is also spelled ": second(decode[string](list, []byte{2, 1, 'a'})),
	} {
		require.ErrorContains(t, err, want)
	}
}

func TestExtremesArriveExactly(t *testing.T) {
	type limits struct {
		Low  int64
		High uint64
		Note string
	}
	v := limits{math.MinInt64, math.MaxUint64, "x"}
	assert.Equal(t, v, roundTrip(t, Varint(of[limits]()), v))

	ends := [2]float32{-0.1, 0.1}
	assert.Equal(t, ends, roundTrip(t, Bounded(of[[2]float32](), -0.1, 0.1, 32), ends))
	wide := [3]uint32{0, math.MaxUint32, 5}
	assert.Equal(t, wide, roundTrip(t, Bounded(of[[3]uint32](), 0, math.MaxUint32, 32), wide))
}

func TestQuaternionKeepsTheRotation(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for bits, degrees := range map[int]float64{MinQuaternionBits: 25, 10: 0.28, MaxQuaternionBits: 0.001} {
		c := Quaternion(of[quat](), bits)
		for range 2000 {
			x, y, z, w := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
			n := math.Sqrt(x*x + y*y + z*z + w*w)
			q := quat{x / n, y / n, z / n, w / n}
			got := roundTrip(t, c, q)
			dot := math.Abs(q.X*got.X + q.Y*got.Y + q.Z*got.Z + q.W*got.W)
			require.Less(t, 2*math.Acos(min(dot, 1))*180/math.Pi, degrees)
		}
		assert.InDelta(t, math.Sqrt2/2, roundTrip(t, c, quat{X: math.Sqrt2 / 2, W: math.Sqrt2 / 2}).W, 1e-9)
	}
}
