package main

import (
	"context"
	"fmt"
	"time"

	"github.com/facet/facet/internal/dev/bench/capacity"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
)

var (
	handWrittenLoop, bareLoop = capacity.HandWritten(capacity.Served), capacity.Bare(capacity.Served)

	// loops is every server that this program can be asked to run.
	loops = []capacity.Loop{handWrittenLoop, bareLoop, netLoop, stalledLoop}
)

func runCapacity(ctx context.Context, opts options, out *report.Report) error {
	samples, err := capacity.Compare(ctx, opts.rounds, capacity.TurnTicks, handWrittenLoop, bareLoop)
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
		ratios = append(ratios, s.MicrosPerPlayer()/bare[round].MicrosPerPlayer())
		ticks = append(ticks, s.Ticks...)
	}
	micros := measure.MedianOf(facet, capacity.Sample.MicrosPerPlayer)
	out.Target("over_bare_quic", measure.Median(ratios), 1.25)
	out.Value("players_per_core", 1e6/capacity.Rate/micros)
	out.Value("tick_p99_ms", measure.PercentileMillis(ticks, 99))
	out.Value("cpu_us_per_player_tick", micros)
	out.Value("bare_cpu_us_per_player_tick", measure.MedianOf(bare, capacity.Sample.MicrosPerPlayer))
	out.Line("\n%d QUIC clients at %d Hz. Every checksum matched. Rounds: %d.", capacity.Served.Players, capacity.Rate, opts.rounds)
	return nil
}
