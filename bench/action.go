package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/facet/facet/bench/internal/arena"
	"github.com/facet/facet/internal/dev/bench/action"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
)

const (
	actionWarmup, actionLength = 3 * time.Second, 3 * time.Second
	// bareWarmup is shorter, since bare quic-go has no clocks or budgets to settle.
	bareWarmup = time.Second / 2
	// jsonRounds is as many rounds of action as fit in about a minute.
	jsonRounds = 3
	// leastUpdates is how many updates a second each player must get of a walker in its view.
	leastUpdates = 19
)

// An actionRound is one turn of each contender.
type actionRound struct{ facet, release, bare arena.Result }

func runAction(ctx context.Context, opts options, out *report.Report) (err error) {
	dir, err := os.MkdirTemp("", "facet-action-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if opts.workload != "" {
		return runContender(ctx, dir, opts, out)
	}
	checkout, err := arena.Build(ctx, dir)
	if err != nil {
		return err
	}
	release, err := arena.BuildRelease(ctx, dir)
	if err != nil {
		return err
	}
	if opts.json {
		opts.rounds = min(opts.rounds, jsonRounds)
	}
	rounds := make([]actionRound, opts.rounds)
	for i := range rounds {
		if rounds[i], err = playRound(ctx, checkout, release); err != nil {
			return err
		}
	}
	reportRounds(rounds, out)
	if err := reportInputRates(ctx, checkout, rounds[len(rounds)-1].facet, out); err != nil {
		return err
	}
	out.Line("\n%d QUIC clients. Every view matched. Rounds: %d.", action.Players, opts.rounds)
	return nil
}

// reportInputRates plays a turn at each lower rate, straight after the last round, whose turn is full.
func reportInputRates(ctx context.Context, program string, full arena.Result, out *report.Report) (err error) {
	for _, rate := range []int{action.TickRate, 30, 20} {
		r := full
		if rate != action.TickRate {
			turn := gameTurn(program)
			turn.Job.InputRate = rate
			if r, err = playInFull(ctx, turn); err != nil {
				return fmt.Errorf("at %d inputs a second: %w", rate, err)
			}
		}
		name := fmt.Sprintf("input_%d_", rate)
		out.Value(name+"players_per_core", playersPerCore(r))
		out.Value(name+"added_delay_ms", inputDelayMillis(r)-inputDelayMillis(full))
		out.Value(name+"missed_inputs", float64(r.Server.MissedInputs))
	}
	return nil
}

func gameTurn(program string) arena.Turn {
	return arena.Turn{Program: program, Warmup: actionWarmup, Length: actionLength}
}

// bareTurn carries as many bytes as Facet did in a turn.
func bareTurn(program string, facet arena.Result) arena.Turn {
	sizes := &action.Sizes{
		Down: int(perPlayerSecond(facet.Server, float64(facet.Server.Payload)) / action.SendRate),
		Up:   int(perPlayerSecond(facet.Players, float64(facet.Players.Payload)) / action.TickRate),
	}
	return arena.Turn{Program: program, Job: action.Job{Bare: sizes}, Warmup: bareWarmup, Length: actionLength}
}

func playRound(ctx context.Context, checkout, release string) (r actionRound, err error) {
	if r.release, err = playInFull(ctx, gameTurn(release)); err != nil {
		return r, fmt.Errorf("release %s: %w", arena.Release, err)
	}
	turn := gameTurn(checkout)
	turn.Allocations = true
	if r.facet, err = playInFull(ctx, turn); err != nil {
		return r, err
	}
	if r.bare, err = bareTurn(checkout, r.facet).Play(ctx); err != nil {
		return r, fmt.Errorf("bare quic-go: %w", err)
	}
	return r, nil
}

// playInFull also fails if a server saved work by sending too few updates.
func playInFull(ctx context.Context, turn arena.Turn) (arena.Result, error) {
	r, err := turn.Play(ctx)
	if err == nil && r.Players.UpdateRate < leastUpdates {
		err = fmt.Errorf("a player got %.1f updates a second of each walker, and must get %d; is the machine busy?", r.Players.UpdateRate, leastUpdates)
	}
	return r, err
}

// runContender plays one turn, for tuning. Too few updates are only a figure here.
func runContender(ctx context.Context, dir string, opts options, out *report.Report) error {
	build, known := map[string]func(context.Context, string) (string, error){
		"facet": arena.Build, "bare": arena.Build, "release": arena.BuildRelease,
	}[opts.workload]
	if !known {
		return fmt.Errorf("no contender is named %q; choose from facet, release, bare", opts.workload)
	}
	program, err := build(ctx, dir)
	if err != nil {
		return err
	}
	turn := gameTurn(program)
	turn.Allocations = true
	if opts.workload == "bare" {
		facet, err := turn.Play(ctx)
		if err != nil {
			return err
		}
		turn = bareTurn(program, facet)
	}
	if opts.cpuProfile != "" {
		turn.Profile = opts.cpuProfile
		turn.Length = profileTime
	}
	r, err := turn.Play(ctx)
	if err != nil {
		return err
	}
	reportTurns([]arena.Result{r}, out)
	for _, function := range slices.Sorted(maps.Keys(r.Allocations)) {
		out.Note("%7.2f allocations a tick in %s", r.Allocations[function], function)
	}
	return nil
}

func perPlayerSecond(c action.Counters, total float64) float64 {
	return total / action.Players / c.Length.Seconds()
}

// cpuMicros and tickMicros are the server's, for one player in one second.
func cpuMicros(r arena.Result) float64 { return perPlayerSecond(r.Server, r.Server.CPU.Seconds()*1e6) }

func tickMicros(r arena.Result) float64 {
	return perPlayerSecond(r.Server, r.Server.TickCPU.Seconds()*1e6)
}

func inputDelayMillis(r arena.Result) float64 {
	return (r.Players.Clock - r.Server.Clock) * action.Step.Seconds() * 1000
}

func playersPerCore(r arena.Result) float64 { return 1e6 / cpuMicros(r) }

func allocations(r arena.Result) float64 {
	total := 0.0
	for _, n := range r.Allocations {
		total += n
	}
	return total
}

func reportRounds(rounds []actionRound, out *report.Report) {
	median := func(of func(actionRound) float64) float64 { return measure.MedianOf(rounds, of) }
	out.Target("cpu_over_release", median(func(r actionRound) float64 { return cpuMicros(r.facet) / cpuMicros(r.release) }), 0.6)
	out.Target("tick_over_release", median(func(r actionRound) float64 { return tickMicros(r.facet) / tickMicros(r.release) }), 0.3)
	out.Target("over_bare_quic", median(func(r actionRound) float64 { return cpuMicros(r.facet) / cpuMicros(r.bare) }), 1.35)
	var turns []arena.Result
	for _, r := range rounds {
		turns = append(turns, r.facet)
	}
	reportTurns(turns, out)
	out.Value("release_players_per_core", median(func(r actionRound) float64 { return playersPerCore(r.release) }))
	out.Value("bare_players_per_core", median(func(r actionRound) float64 { return playersPerCore(r.bare) }))
}

// reportTurns gives the medians of one contender's turns.
func reportTurns(turns []arena.Result, out *report.Report) {
	value := func(name string, of func(arena.Result) float64) { out.Value(name, measure.MedianOf(turns, of)) }
	out.Target("allocs_per_tick", measure.MedianOf(turns, allocations), 0)
	value("players_per_core", playersPerCore)
	value("cpu_us_per_player_second", cpuMicros)
	value("tick_us_per_player_second", tickMicros)
	value("bytes_down", func(r arena.Result) float64 { return perPlayerSecond(r.Server, float64(r.Server.Bytes)) })
	value("packets_down", func(r arena.Result) float64 { return perPlayerSecond(r.Server, float64(r.Server.Packets)) })
	value("bytes_up", func(r arena.Result) float64 { return perPlayerSecond(r.Players, float64(r.Players.Bytes)) })
	value("packets_up", func(r arena.Result) float64 { return perPlayerSecond(r.Players, float64(r.Players.Packets)) })
	value("input_delay_ms", inputDelayMillis)
	value("updates_per_walker", func(r arena.Result) float64 { return r.Players.UpdateRate })
}
