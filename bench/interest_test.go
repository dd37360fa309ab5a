package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/dev/bench/workload"
)

func TestInterestGivesTheViewsOfHandWrittenSources(t *testing.T) {
	r, err := runInterestRound(workload.Spec{Entities: 400, Players: 20, Moves: 100, Columns: 8, Rows: 4, PlayerSteps: 1})
	require.NoError(t, err)
	require.Positive(t, r.grid.Bytes)
}

func BenchmarkInterest(b *testing.B) {
	for _, name := range []string{"hand_written", "grid"} {
		b.Run(name, func(b *testing.B) {
			f, err := newField(workload.Zones, name != "grid")
			require.NoError(b, err)
			f.views()
			for b.Loop() {
				f.tick()
			}
			require.NoError(b, f.err)
		})
	}
}
