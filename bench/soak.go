package main

import (
	"context"
	"fmt"
	"time"

	"github.com/facet/facet/bench/internal/soak"
	"github.com/facet/facet/internal/dev/bench/report"
)

func runSoak(ctx context.Context, opts options, out *report.Report) error {
	got, err := soak.Run(ctx, soak.Spec{Clients: 50, Length: opts.length, Loss: 0.25, RoundTrip: 150 * time.Millisecond})
	if err != nil {
		return err
	}
	if got.Desyncs+got.LostOrRepeated+got.LeakedGoroutines > 0 {
		return fmt.Errorf("the soak found faults: %+v", got)
	}
	out.Figure("desyncs", float64(got.Desyncs))
	out.Figure("lost_or_repeated_messages", float64(got.LostOrRepeated))
	out.Figure("leaked_goroutines", float64(got.LeakedGoroutines))
	out.Figure("messages", float64(got.Messages))
	out.Figure("joins", float64(got.Joins))
	out.Figure("leaves", float64(got.Leaves))
	out.Figure("resumes", float64(got.Resumes))
	out.Figure("pauses", float64(got.Pauses))
	out.Figure("settling_s", got.Settling.Seconds())
	for i, bytes := range got.Heap {
		out.Figure(fmt.Sprintf("heap_mib_at_%d_percent", 100*(i+1)/len(got.Heap)), bytes/(1<<20))
	}
	return nil
}
