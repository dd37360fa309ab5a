package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/facet/facet/bench/internal/colyseus"
	"github.com/facet/facet/bench/internal/floor"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
	"github.com/facet/facet/internal/dev/bench/workload"
)

const (
	// jsonDeadline is when a -json run gives up on Colyseus, so that the other rounds end in about a minute.
	jsonDeadline = 45 * time.Second
	// installTimeout bounds npm, which retries an unreachable registry for minutes.
	installTimeout = 30 * time.Second
	profileTime    = 5 * time.Second
)

// A round is one sample each of the floor, Facet and Colyseus, one straight after the other.
type round struct {
	floor, facet   measure.Sample
	heapPerEntity  float64
	checksum       workload.Checksum
	colyseusMicros float64 // 0: not measured
}

type result struct {
	standard
	rounds []round
}

// withColyseus returns the rounds in which Colyseus had its turn.
func (r *result) withColyseus() []round {
	return slices.DeleteFunc(slices.Clone(r.rounds), func(x round) bool { return x.colyseusMicros == 0 })
}

func runWorkloads(ctx context.Context, opts options, out *report.Report) error {
	if opts.workload == ackedName {
		return runZonesAcked(opts, out)
	}
	if opts.json {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, jsonDeadline, errors.New("out of time; run without -json"))
		defer cancel()
	}
	results, err := choose(opts.workload)
	if err != nil {
		return err
	}
	var peer *colyseus.Driver // nil once it has failed
	if !opts.noColyseus {
		if peer, err = installColyseus(ctx); err != nil {
			out.Note("Going on without Colyseus: %v", err)
		}
	}
	// Rounds are the outer loop, so that a busy moment spoils one round of a workload.
	for range opts.rounds {
		for _, r := range results {
			next, err := r.runRound()
			if err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
			if peer != nil {
				if next.colyseusMicros, err = r.runColyseus(ctx, peer, next.checksum); err != nil {
					out.Note("Going on without Colyseus: %s: %v", r.name, err)
					peer = nil
				}
			}
			r.rounds = append(r.rounds, next)
		}
	}
	if opts.cpuProfile != "" {
		if err := profile(results[0].spec, opts.cpuProfile); err != nil {
			return fmt.Errorf("profiling: %w", err)
		}
	}
	tabulate(results, out)
	if opts.chart != "" {
		return writeChart(results, opts.chart)
	}
	return nil
}

// choose returns an empty result for the named workload, or with no name for each.
func choose(name string) ([]*result, error) {
	var results []*result
	names := []string{ackedName}
	for _, s := range standards {
		names = append(names, s.name)
		if name == "" || name == s.name {
			results = append(results, &result{standard: s})
		}
	}
	if results == nil {
		return nil, fmt.Errorf("no workload is named %q; choose from %s", name, strings.Join(names, ", "))
	}
	return results, nil
}

func (s standard) runRound() (round, error) {
	before := measure.Heap()
	run, err := workload.Start(s.spec)
	if err != nil {
		return round{}, err
	}
	r := round{checksum: run.Checksum, heapPerEntity: (measure.Heap() - before) / float64(s.spec.Entities)}

	tick, sum := floor.Workloads[s.baseline]()
	runtime.GC() // or one would run beside the timed ticks
	for range measure.Warmup {
		tick()
	}
	if got, want := run.Checksum.String(), sum(); got != want {
		return round{}, fmt.Errorf("player 0's client holds %s, but the floor has %s", got, want)
	}
	r.floor = measure.Run(measure.Ticks, tick)
	r.facet, err = run.Measure(measure.Ticks)
	return r, err
}

func installColyseus(ctx context.Context) (*colyseus.Driver, error) {
	installing, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	return colyseus.Install(installing)
}

// runColyseus returns the time of Colyseus's tick, in microseconds.
func (s standard) runColyseus(ctx context.Context, driver *colyseus.Driver, want workload.Checksum) (float64, error) {
	peer, err := driver.Run(ctx, s.baseline, s.colyseusTicks)
	if err != nil {
		return 0, err
	}
	if got := workload.Checksum(peer.Checksum); got != want {
		return 0, fmt.Errorf("its client holds %v, but should see %v", got, want)
	}
	return peer.Millis * 1000, nil
}

// profile writes a CPU profile that leaves out the set-up, the warm-up and the floor.
func profile(spec workload.Spec, path string) (err error) {
	run, err := workload.Start(spec)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	runtime.GC()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	for began := time.Now(); time.Since(began) < profileTime; {
		run.Prepare(measure.Ticks)
		for range measure.Ticks {
			run.Tick()
		}
	}
	return run.Check()
}
