package main

import (
	"context"

	"github.com/facet/facet/internal/dev/bench/capacity"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
)

var netLoop, stalledLoop = capacity.OnNet(capacity.Served, 0), capacity.OnNet(capacity.Served, capacity.Served.Players/10)

func runNet(ctx context.Context, opts options, out *report.Report) error {
	samples, err := capacity.Compare(ctx, opts.rounds, capacity.TurnTicks, handWrittenLoop, netLoop, stalledLoop)
	if err != nil {
		return err
	}
	hand, onNet, stalled := samples[0], samples[1], samples[2]
	delivery := func(s capacity.Sample) float64 { return measure.PercentileMillis(s.Deliveries, 99) }
	var cpu, neighbour []float64
	for round, s := range onNet {
		cpu = append(cpu, s.MicrosPerPlayer()/hand[round].MicrosPerPlayer())
		neighbour = append(neighbour, delivery(stalled[round])/delivery(s))
	}
	out.Target("over_hand_loop", measure.Median(cpu), 1.3)
	out.Target("stalled_neighbour", measure.Median(neighbour), 1.5)
	out.Value("cpu_us_per_player_tick", measure.MedianOf(onNet, capacity.Sample.MicrosPerPlayer))
	out.Value("hand_cpu_us_per_player_tick", measure.MedianOf(hand, capacity.Sample.MicrosPerPlayer))
	out.Value("delivery_p99_ms", measure.MedianOf(onNet, delivery))
	out.Value("stalled_delivery_p99_ms", measure.MedianOf(stalled, delivery))
	out.Line("\n%d QUIC clients at %d Hz. Every checksum matched. Rounds: %d.", capacity.Served.Players, capacity.Rate, opts.rounds)
	return nil
}
