package wire_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/wire"
)

func TestADeltaOfIntsIsTheirDifferenceAtEveryLength(t *testing.T) {
	numbers := []int64{math.MinInt64, math.MaxInt64}
	for shift := range 36 {
		numbers = append(numbers, 1<<shift-1, 1<<shift, -1<<shift, -1<<shift-1)
	}
	layout := wire.Layout{{Kind: wire.Int}, {Kind: wire.Int}}
	encode := func(first, second int64) []byte { return binary.AppendVarint(binary.AppendVarint(nil, first), second) }
	for _, old := range numbers {
		for _, now := range numbers {
			want := append([]byte{0b11}, encode(now-old, 1)...)
			if old == now {
				want = []byte{0b10, 2}
			}
			require.Equal(t, want, layout.AppendDelta([]byte{0}, 0, 0, encode(old, 5), encode(now, 6)), "from %d to %d", old, now)
		}
	}
}
