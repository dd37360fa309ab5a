package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/facet/facet/bench/internal/arena"
	"github.com/facet/facet/internal/dev/bench/action"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
)

// A diffRound is one turn of action as it is, and one with schema.Diff.
type diffRound struct{ delta, diff arena.Result }

func runActionDiff(ctx context.Context, opts options, out *report.Report) (err error) {
	dir, err := os.MkdirTemp("", "facet-action-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	program, err := arena.Build(ctx, dir)
	if err != nil {
		return err
	}
	if opts.json {
		opts.rounds = min(opts.rounds, jsonRounds)
	}
	rounds := make([]diffRound, opts.rounds)
	for i := range rounds {
		turn := gameTurn(program)
		if rounds[i].delta, err = playInFull(ctx, turn); err != nil {
			return fmt.Errorf("with Delta: %w", err)
		}
		turn.Job.Diff = true
		if rounds[i].diff, err = playInFull(ctx, turn); err != nil {
			return fmt.Errorf("with Diff: %w", err)
		}
	}
	median := func(of func(diffRound) float64) float64 { return measure.MedianOf(rounds, of) }
	bytesDown := func(r arena.Result) float64 { return perPlayerSecond(r.Server, float64(r.Server.Bytes)) }
	out.Target("bytes_down", median(func(r diffRound) float64 { return bytesDown(r.diff) }), 9000)
	out.Target("cpu_over_action", median(func(r diffRound) float64 { return cpuMicros(r.diff) / cpuMicros(r.delta) }), 1.15)
	out.Value("payload_down", median(func(r diffRound) float64 { return perPlayerSecond(r.diff.Server, float64(r.diff.Server.Payload)) }))
	out.Value("action_bytes_down", median(func(r diffRound) float64 { return bytesDown(r.delta) }))
	out.Line("\n%d QUIC clients. Every view matched. Rounds: %d.", action.Players, opts.rounds)
	return nil
}
