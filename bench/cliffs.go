package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/facet/facet/bench/internal/cliff"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
	"github.com/facet/facet/internal/dev/bench/workload"
)

const (
	heapFigure = "heap_after_churn"
	heapLimit  = 1.25
)

func runCliffs(_ context.Context, opts options, out *report.Report) error {
	var names []string
	wanted := func(name string) bool {
		names = append(names, name)
		return opts.workload == "" || opts.workload == name
	}
	out.Line("figure\tbase µs\tµs\tratio")
	for _, c := range cliff.All() {
		if !wanted(c.Name) {
			continue
		}
		result, err := compare(c.Base, c.Spec, opts.rounds)
		if err == nil && opts.cpuProfile != "" {
			err = profile(c.Spec, opts.cpuProfile)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
		ratio := fmt.Sprintf("%.2f", result.ratio)
		if c.Limit > 0 {
			ratio = report.AtMost("%.2f", result.ratio, c.Limit)
		}
		out.Figure(c.Name, result.ratio)
		out.Line("%s\t%.2f\t%.2f\t%s", c.Name, result.baseMicros, result.micros, ratio)
	}
	for _, b := range cliff.Bursts() {
		if !wanted(b.Name) {
			continue
		}
		if err := reportBurst(b, opts.rounds, out); err != nil {
			return fmt.Errorf("%s: %w", b.Name, err)
		}
	}
	if wanted(heapFigure) {
		ratio, err := heapAfter(cliff.Turnover, cliff.TurnoverTicks)
		if err != nil {
			return fmt.Errorf("%s: %w", heapFigure, err)
		}
		out.Figure(heapFigure, ratio)
		out.Line("%s\t-\t-\t%s", heapFigure, report.AtMost("%.2f", ratio, heapLimit))
	}
	if opts.workload != "" && !slices.Contains(names, opts.workload) {
		return fmt.Errorf("no cliff is named %q; choose from %s", opts.workload, strings.Join(names, ", "))
	}
	out.Line("\nTargets are in brackets, and ! marks a miss. Rounds: %d.", opts.rounds)
	return nil
}

// reportBurst reports a burst's time over that of its base, and what it allocates over the game's heap.
func reportBurst(b cliff.Burst, rounds int, out *report.Report) (err error) {
	samples := make([]cliff.BurstSample, rounds)
	for i := range samples {
		if samples[i], err = b.Measure(); err != nil {
			return err
		}
	}
	baseMicros := measure.MedianOf(samples, func(s cliff.BurstSample) float64 { return s.BaseMicros })
	micros := measure.MedianOf(samples, func(s cliff.BurstSample) float64 { return s.Micros })
	ratio := measure.MedianOf(samples, func(s cliff.BurstSample) float64 { return s.Micros / s.BaseMicros })
	out.Figure(b.Name, ratio)
	out.Line("%s\t%.2f\t%.2f\t%s", b.Name, baseMicros, micros, report.AtMost("%.2f", ratio, b.Limit))

	const megabyte = 1e6
	heap := measure.MedianOf(samples, func(s cliff.BurstSample) float64 { return s.Heap / megabyte })
	allocated := measure.MedianOf(samples, func(s cliff.BurstSample) float64 { return s.Allocated / megabyte })
	out.Figure(b.Name+"_memory", allocated/heap)
	out.Line("%s_memory\t%.2f MB\t%.2f MB\t%s", b.Name, heap, allocated, report.AtMost("%.2f", allocated/heap, b.MemoryLimit))
	return nil
}

// heapAfter returns a warm workload's heap after some ticks, over its heap before them.
func heapAfter(spec workload.Spec, ticks int) (float64, error) {
	empty := measure.Heap()
	run, err := workload.Start(spec)
	if err != nil {
		return 0, err
	}
	before := measure.Heap()
	_, err = run.Measure(ticks)
	after := measure.Heap()
	runtime.KeepAlive(run)
	return (after - empty) / (before - empty), err
}
