// Package measure times ticks. Both sides of every ratio go through it, so they
// pay the same overhead.
package measure

import (
	"runtime"
	"slices"
	"time"
)

const (
	// Warmup is how many ticks run before a workload is checked and timed.
	Warmup = 20
	// Ticks is how many ticks make one sample.
	Ticks = 200
)

// A Sample describes one tick.
type Sample struct {
	Micros float64 // median wall time
	Bytes  float64 // mean, for one player
	Allocs float64 // mean
}

// Run times n calls of tick, which returns its bytes per player.
func Run(n int, tick func() float64) Sample {
	micros := make([]float64, n)
	bytes := 0.0
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range micros {
		began := time.Now()
		bytes += tick()
		micros[i] = float64(time.Since(began)) / float64(time.Microsecond)
	}
	runtime.ReadMemStats(&after)
	return Sample{
		Micros: Median(micros),
		Bytes:  bytes / float64(n),
		Allocs: float64(after.Mallocs-before.Mallocs) / float64(n),
	}
}

// Median returns the middle of one or more values; of two middles, the higher.
func Median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// MedianOf returns the median of one figure of each round.
func MedianOf[T any](rounds []T, figure func(T) float64) float64 {
	values := make([]float64, len(rounds))
	for i, round := range rounds {
		values[i] = figure(round)
	}
	return Median(values)
}

// PercentileMillis returns the time, in milliseconds, that this percentage of times do not exceed.
func PercentileMillis(times []time.Duration, percent int) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100].Seconds() * 1000
}

// Heap collects the garbage and returns the bytes still in use.
func Heap() float64 {
	// A sync.Pool's contents outlive one collection.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
