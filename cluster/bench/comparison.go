package main

import (
	"context"
	"errors"
	"time"

	"github.com/facet/facet/internal/dev/bench/capacity"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
)

// A comparison plays one shape of game directly and behind gateways, in turns.
type comparison struct {
	shape    capacity.Shape
	gateways []int   // how many each of their processes has
	target   float64 // of room_cpu_over_direct; 0: none
}

func (s comparison) loops(name string) []capacity.Loop {
	helpers := []capacity.Helper{natsHelper}
	for _, n := range s.gateways {
		helpers = append(helpers, gatewayHelper(n))
	}
	return []capacity.Loop{
		capacity.InRooms(name+", direct", s.shape, capacity.Direct),
		capacity.InRooms(name+", in a cluster", s.shape, roomServer, helpers...),
	}
}

func (s comparison) run(ctx context.Context, name string, rounds int, out *report.Report) error {
	samples, err := capacity.Compare(ctx, rounds, capacity.TurnTicks, s.loops(name)...)
	desyncs, _ := errors.AsType[capacity.Desyncs](err)
	if err == nil || desyncs != nil {
		out.Target("desyncs", float64(len(desyncs)), 0)
	}
	if err != nil {
		return err
	}
	var played []round
	for i, direct := range samples[0] {
		played = append(played, round{direct, samples[1][i]})
	}
	s.tabulate(played, out)
	out.Line("\nRooms: %d, each of %d QUIC clients at %d Hz. Rounds: %d.",
		s.shape.Rooms, s.shape.Spec.Players, capacity.Rate, rounds)
	return nil
}

// A round is one turn of each side. Ratios and differences are taken within it.
type round struct{ direct, cluster capacity.Sample }

// micros returns the CPU time of the helpers with a role, for one player in one tick.
func (r round) micros(role string) float64 {
	return r.cluster.PerPlayerTick(float64(r.cluster.Helpers[role].CPU) / float64(time.Microsecond))
}

func (r round) totalMicros() float64 {
	return r.cluster.MicrosPerPlayer() + r.micros(gatewayRole) + r.micros(natsRole)
}

func (s comparison) tabulate(rounds []round, out *report.Report) {
	value := func(name string, of func(round) float64) { out.Value(name, measure.MedianOf(rounds, of)) }
	roomOverDirect := func(r round) float64 { return r.cluster.MicrosPerPlayer() / r.direct.MicrosPerPlayer() }
	if s.target > 0 {
		out.Target("room_cpu_over_direct", measure.MedianOf(rounds, roomOverDirect), s.target)
	} else {
		value("room_cpu_over_direct", roomOverDirect)
	}
	value("total_cpu_over_direct", func(r round) float64 { return r.totalMicros() / r.direct.MicrosPerPlayer() })
	value("direct_cpu_us_per_player_tick", func(r round) float64 { return r.direct.MicrosPerPlayer() })
	value("room_cpu_us_per_player_tick", func(r round) float64 { return r.cluster.MicrosPerPlayer() })
	value("gateway_cpu_us_per_player_tick", func(r round) float64 { return r.micros(gatewayRole) })
	value("nats_cpu_us_per_player_tick", func(r round) float64 { return r.micros(natsRole) })
	value("total_cpu_us_per_player_tick", round.totalMicros)

	for _, p := range []struct {
		name    string
		percent int
	}{{"median", 50}, {"p99", 99}} {
		millis := func(s capacity.Sample) float64 { return measure.PercentileMillis(s.Deliveries, p.percent) }
		value("direct_latency_"+p.name+"_ms", func(r round) float64 { return millis(r.direct) })
		value("added_latency_"+p.name+"_ms", func(r round) float64 { return millis(r.cluster) - millis(r.direct) })
	}

	each := func(name string, total func(capacity.Sample) int64) {
		median := measure.MedianOf(rounds, func(r round) float64 { return r.cluster.PerPlayerTick(float64(total(r.cluster))) })
		out.Figure(name+"_per_player_tick", median)
		out.Line("%s_per_player_tick\t%.3g", name, median) // a large room's share of a message is small
	}
	each("game_bytes", func(s capacity.Sample) int64 { return int64(s.Bytes) })
	each("nats_bytes", func(s capacity.Sample) int64 { return s.Helpers[natsRole].Bytes })
	each("nats_messages", func(s capacity.Sample) int64 { return s.Helpers[natsRole].Messages })
	value("nats_over_game_bytes", func(r round) float64 {
		return float64(r.cluster.Helpers[natsRole].Bytes) / float64(r.cluster.Bytes)
	})
	if s.shape.Inputs {
		each("inputs", func(s capacity.Sample) int64 { return int64(s.Inputs) })
	}
}
