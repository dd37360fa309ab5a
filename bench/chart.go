package main

import (
	"errors"
	"os"

	"github.com/facet/facet/bench/internal/chart"
	"github.com/facet/facet/internal/dev/bench/measure"
)

// writeChart draws each workload's time per tick. One that repeats another's baseline is left out.
func writeChart(results []*result, path string) error {
	var rows []chart.Row
	for _, r := range results {
		shared := r.withColyseus()
		if len(shared) == 0 {
			return errors.New("the chart needs Colyseus's times")
		}
		if r.name == r.baseline || len(results) == 1 {
			rows = append(rows, chart.Row{
				Name:     r.name,
				Floor:    measure.MedianOf(r.rounds, func(x round) float64 { return x.floor.Micros }),
				Facet:    measure.MedianOf(r.rounds, func(x round) float64 { return x.facet.Micros }),
				Colyseus: measure.MedianOf(shared, func(x round) float64 { return x.colyseusMicros }),
			})
		}
	}
	return os.WriteFile(path, chart.SVG(rows), 0o644)
}
