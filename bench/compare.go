package main

import (
	"runtime"

	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/workload"
)

// A round of a comparison gives each side about roundMicros, within these numbers of ticks.
const (
	roundMicros                  = 50_000
	minRoundTicks, maxRoundTicks = 10, 60
)

// A comparison holds medians over rounds that each time one workload and then another.
type comparison struct {
	baseMicros, micros float64
	ratio              float64
}

// compare times the ticks of spec against those of base.
func compare(base, spec workload.Spec, rounds int) (c comparison, err error) {
	var runs [2]*workload.Run
	for side, s := range []workload.Spec{base, spec} {
		if runs[side], err = workload.Start(s); err != nil {
			return c, err
		}
	}
	runtime.GC() // or one would run beside the timed ticks
	micros := make([][2]float64, rounds)
	ticks := [2]int{minRoundTicks, minRoundTicks}
	for round := range micros {
		for side, run := range runs {
			sample, err := run.Measure(ticks[side])
			if err != nil {
				return c, err
			}
			micros[round][side] = sample.Micros
			ticks[side] = int(min(max(roundMicros/sample.Micros, minRoundTicks), maxRoundTicks))
		}
	}
	return comparison{
		baseMicros: measure.MedianOf(micros, func(m [2]float64) float64 { return m[0] }),
		micros:     measure.MedianOf(micros, func(m [2]float64) float64 { return m[1] }),
		ratio:      measure.MedianOf(micros, func(m [2]float64) float64 { return m[1] / m[0] }),
	}, nil
}
