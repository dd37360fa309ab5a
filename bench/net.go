package main

import (
	"context"
	"slices"
	"time"

	"github.com/facet/facet/bench/internal/capacity"
	"github.com/facet/facet/bench/internal/measure"
)

var netLoop, stalledLoop = capacity.OnNet(served, 0), capacity.OnNet(served, served.Players/10)

func runNet(ctx context.Context, opts options, out *report) error {
	samples, err := capacity.Compare(ctx, opts.rounds, capacityTicks, handWrittenLoop, netLoop, stalledLoop)
	if err != nil {
		return err
	}
	hand, onNet, stalled := samples[0], samples[1], samples[2]
	delivery := func(s capacity.Sample) float64 { return p99Millis(s.Deliveries) }
	var cpu, neighbour []float64
	for round, s := range onNet {
		cpu = append(cpu, s.MicrosPerPlayer()/hand[round].MicrosPerPlayer())
		neighbour = append(neighbour, delivery(stalled[round])/delivery(s))
	}
	out.target("over_hand_loop", measure.Median(cpu), 1.3)
	out.target("stalled_neighbour", measure.Median(neighbour), 1.5)
	out.value("cpu_us_per_player_tick", measure.MedianOf(onNet, capacity.Sample.MicrosPerPlayer))
	out.value("hand_cpu_us_per_player_tick", measure.MedianOf(hand, capacity.Sample.MicrosPerPlayer))
	out.value("delivery_p99_ms", measure.MedianOf(onNet, delivery))
	out.value("stalled_delivery_p99_ms", measure.MedianOf(stalled, delivery))
	out.line("\n%d QUIC clients at %d Hz. Every checksum matched. Rounds: %d.", served.Players, capacity.Rate, opts.rounds)
	return nil
}

func p99Millis(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*99/100].Seconds() * 1000
}
