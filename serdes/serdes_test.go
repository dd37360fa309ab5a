package serdes_test

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/serdes"
)

func TestTheZeroCodecFails(t *testing.T) {
	var c serdes.Codec[int]
	_, err := c.Append(nil, 1)
	require.EqualError(t, err, "serdes: encoding int: the codec is nil or zero")
	_, err = c.Decode(nil)
	require.EqualError(t, err, "serdes: decoding int: the codec is nil or zero")
}

func TestAFailedCallLeavesNothingBehind(t *testing.T) {
	out, err := serdes.Quantized[Vec2](1).Append([]byte{7}, Vec2{1, float32(math.NaN())})
	require.ErrorContains(t, err, "field Y")
	assert.Equal(t, []byte{7}, out)

	c := serdes.Msgpack[[][]int8]()
	got, err := c.Decode([]byte{0x92, 0x91, 1, 0xc3})
	require.Error(t, err)
	assert.Nil(t, got)
	got, err = c.Decode([]byte{0xc0})
	require.NoError(t, err)
	assert.Nil(t, got)
}

func TestPackedAndQuantizedDoNotAllocate(t *testing.T) {
	for _, c := range []serdes.Codec[Vec2]{serdes.Packed[Vec2](), serdes.Quantized[Vec2](0.5)} {
		var got Vec2
		buf := make([]byte, 0, 16)
		assert.Zero(t, testing.AllocsPerRun(1000, func() {
			buf, _ = c.Append(buf[:0], Vec2{1, 2})
			got, _ = c.Decode(buf)
		}))
		assert.Equal(t, Vec2{1, 2}, got)
	}
}

func TestACodecIsSafeForConcurrentUse(t *testing.T) {
	c := serdes.Msgpack[map[int][]int]()
	var wg sync.WaitGroup
	for n := range 4 {
		wg.Go(func() {
			for i := range 200 {
				want := map[int][]int{n: {i}, -1: nil}
				data, _ := c.Append(nil, want)
				got, _ := c.Decode(data)
				assert.Equal(t, want, got)
			}
		})
	}
	wg.Wait()
}
