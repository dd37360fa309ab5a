package server

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAChangeLogAgreesWithAStampForEachSlotAndStaysSmall(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var log changeLog
	var stamps [pageSlots]uint64
	for seq := uint64(1); seq < 2000; seq += rng.Uint64N(2) {
		if slot := rng.IntN(pageSlots); rng.IntN(10) == 0 {
			log.forget(1 << slot)
			stamps[slot] = 0
		} else {
			log.add(1<<slot, seq)
			stamps[slot] = seq
		}
		base, want := seq-rng.Uint64N(min(seq+1, 100)), uint64(0)
		for slot, stamp := range stamps {
			if stamp > base {
				want |= 1 << slot
			}
		}
		require.Equal(t, want, log.since(base))
		require.LessOrEqual(t, cap(log), 4*pageSlots)
	}
}
