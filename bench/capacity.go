package main

import (
	"context"
	"fmt"
	"time"

	"github.com/facet/facet/bench/internal/capacity"
	"github.com/facet/facet/bench/internal/measure"
	"github.com/facet/facet/bench/internal/workload"
)

// capacityTicks is the length of each server's turn in a round: two seconds.
const capacityTicks = 2 * capacity.Rate

var (
	// served is zones with as many players as two cores can both serve and play.
	served = func() workload.Spec {
		s := workload.Zones
		s.Players, s.PlayerSteps = 300, 3
		return s
	}()
	handWrittenLoop, bareLoop = capacity.HandWritten(served), capacity.Bare(served)

	// loops is every server that this program can be asked to run.
	loops = []capacity.Loop{handWrittenLoop, bareLoop, netLoop, stalledLoop}
)

func runCapacity(ctx context.Context, opts options, out *report) error {
	samples, err := capacity.Compare(ctx, opts.rounds, capacityTicks, handWrittenLoop, bareLoop)
	if err != nil {
		return err
	}
	facet, bare := samples[0], samples[1]
	var ratios []float64
	var ticks []time.Duration
	for round, s := range facet {
		if s.Bytes != bare[round].Bytes {
			return fmt.Errorf("round %d: Facet sent %d bytes, but bare quic-go %d", round, s.Bytes, bare[round].Bytes)
		}
		ratios, ticks = append(ratios, s.MicrosPerPlayer()/bare[round].MicrosPerPlayer()), append(ticks, s.Ticks...)
	}
	micros := measure.MedianOf(facet, capacity.Sample.MicrosPerPlayer)
	out.target("over_bare_quic", measure.Median(ratios), 1.25)
	out.value("players_per_core", 1e6/capacity.Rate/micros)
	out.value("tick_p99_ms", p99Millis(ticks))
	out.value("cpu_us_per_player_tick", micros)
	out.value("bare_cpu_us_per_player_tick", measure.MedianOf(bare, capacity.Sample.MicrosPerPlayer))
	out.line("\n%d QUIC clients at %d Hz. Every checksum matched. Rounds: %d.", served.Players, capacity.Rate, opts.rounds)
	return nil
}
