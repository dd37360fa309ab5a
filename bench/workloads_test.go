package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/workload"
)

func TestClientsReachTheKnownChecksums(t *testing.T) {
	known := map[string]workload.Checksum{
		"broadcast": {Count: 10000, X: 5000000, Health: 1000000, XZ: 27520705.25},
		"zones":     {Count: 439, X: 206712.75, Health: 43900, XZ: 4879837.125},
		"private":   {Count: 10000, X: 4997500, Health: 4787, XZ: 24978328},
		"idle":      {Count: 200000, X: 99900050, Health: 20000000, XZ: 9940103978},
		"churn":     {Count: 10000, X: 4995000, Health: 1000000, XZ: 72427500},
		"join":      {Count: 10000, X: 4995000, Health: 1000000, XZ: 22477500},
		"apply":     {Count: 10000, X: 5000000, Health: 1000000, XZ: 27520705.25},
	}
	for _, s := range standards {
		t.Run(s.name, func(t *testing.T) {
			run, err := workload.Start(s.spec)
			require.NoError(t, err)
			assert.Equal(t, known[s.baseline], run.Checksum)
		})
	}
}

func TestAWorkloadThatStraysFromTheFloorFails(t *testing.T) {
	s := standard{spec: workload.Spec{Entities: 10, Players: 1}, baseline: "broadcast"}
	_, err := s.runRound()
	require.ErrorContains(t, err, "but the floor has [10000,5000000.00,1000000,27520705.250]")
}

// BenchmarkWorkload times one tick of each workload.
func BenchmarkWorkload(b *testing.B) {
	for _, s := range standards {
		b.Run(s.name, func(b *testing.B) {
			run, err := workload.Start(s.spec)
			require.NoError(b, err)
			b.ReportAllocs()
			b.ResetTimer()
			bytes := 0.0
			for left := b.N; left > 0; left -= measure.Ticks {
				batch := min(left, measure.Ticks)
				if s.spec.Apply {
					b.StopTimer()
					run.Prepare(batch)
					b.StartTimer()
				}
				for range batch {
					bytes += run.Tick()
				}
			}
			b.StopTimer()
			b.ReportMetric(bytes/float64(b.N), "B/player")
			require.NoError(b, run.Check())
		})
	}
}
