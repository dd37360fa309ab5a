package main

import (
	"math"

	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
	"github.com/facet/facet/internal/dev/bench/workload"
)

// A standard is a workload with the targets that Facet holds itself to.
type standard struct {
	name          string
	spec          workload.Spec
	baseline      string  // its name in the floor and the Colyseus driver
	overFloor     float64 // at most
	underColyseus float64 // at least
	allocs        float64 // at most, in a tick
	heap          float64 // at most, in bytes an entity; 0: not reported
	colyseusTicks int
}

const (
	bytesOverFloor = 1.2
	// slowTicks is for workloads where a full sample of Colyseus takes many seconds.
	slowTicks = 40
)

var standards = []standard{
	{"broadcast", workload.Broadcast, "broadcast", 2, 15, 0, 0, measure.Ticks},
	{"zones", workload.Zones, "zones", 3, 150, 5, 0, slowTicks},
	{"private", workload.Private, "private", 2.5, 150, 0, 0, slowTicks},
	{"idle", workload.Idle, "idle", 12, 6, 0, 150, measure.Ticks},
	{"churn", workload.Churn, "churn", 14, 15, 5, 0, measure.Ticks},
	{"join", workload.Join, "join", 2.5, 35, 10, 0, measure.Ticks},
	{"join_getfull", workload.JoinGetFull, "join", 2.5, 35, 10, 0, measure.Ticks},
	{"apply", workload.Apply, "apply", 3, 25, 0, 0, measure.Ticks},
}

// tabulate reports each result's medians over its rounds, beside their targets.
func tabulate(results []*result, out *report.Report) {
	out.Line("workload\tµs/tick\tfloor µs\ttime÷floor\tColyseus÷time\tbytes÷floor\tallocs/tick\theap B/entity")
	for _, r := range results {
		record := func(name string, of func(round) float64) float64 {
			value := measure.MedianOf(r.rounds, of)
			out.Figure(r.name+"_"+name, value)
			return value
		}
		micros := record("us", func(x round) float64 { return x.facet.Micros })
		floorMicros := record("floor_us", func(x round) float64 { return x.floor.Micros })
		overFloor := record("over_floor", func(x round) float64 { return x.facet.Micros / x.floor.Micros })
		bytes := record("bytes_over_floor", func(x round) float64 { return x.facet.Bytes / x.floor.Bytes })
		// Whole allocations, as go test counts them: a buffer that grows once is not a tick's cost.
		allocs := record("allocs", func(x round) float64 { return math.Floor(x.facet.Allocs) })
		peer := "-"
		heap := "-"
		if shared := r.withColyseus(); len(shared) > 0 {
			ratio := measure.MedianOf(shared, func(x round) float64 { return x.colyseusMicros / x.facet.Micros })
			out.Figure(r.name+"_colyseus_over_time", ratio)
			peer = report.AtLeast("%.1f", ratio, r.underColyseus)
		}
		if r.heap > 0 {
			heap = report.AtMost("%.0f", record("heap_bytes_per_entity", func(x round) float64 { return x.heapPerEntity }), r.heap)
		}
		out.Line("%s\t%.2f\t%.2f\t%s\t%s\t%s\t%s\t%s", r.name, micros, floorMicros,
			report.AtMost("%.2f", overFloor, r.overFloor), peer, report.AtMost("%.2f", bytes, bytesOverFloor), report.AtMost("%.0f", allocs, r.allocs), heap)
	}
	out.Line("\nTargets are in brackets, and ! marks a miss. Every checksum matched. Rounds: %d.", len(results[0].rounds))
}
