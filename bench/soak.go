package main

import (
	"context"
	"fmt"
	"time"

	"github.com/facet/facet/bench/internal/soak"
)

func runSoak(ctx context.Context, opts options, out *report) error {
	got, err := soak.Run(ctx, soak.Spec{Clients: 50, Length: opts.length, Loss: 0.25, RoundTrip: 150 * time.Millisecond})
	if err != nil {
		return err
	}
	if got.Desyncs+got.LostOrRepeated+got.LeakedGoroutines > 0 {
		return fmt.Errorf("the soak found faults: %+v", got)
	}
	out.figure("desyncs", float64(got.Desyncs))
	out.figure("lost_or_repeated_messages", float64(got.LostOrRepeated))
	out.figure("leaked_goroutines", float64(got.LeakedGoroutines))
	out.figure("messages", float64(got.Messages))
	out.figure("joins", float64(got.Joins))
	out.figure("leaves", float64(got.Leaves))
	out.figure("resumes", float64(got.Resumes))
	out.figure("pauses", float64(got.Pauses))
	out.figure("settling_s", got.Settling.Seconds())
	for i, bytes := range got.Heap {
		out.figure(fmt.Sprintf("heap_mib_at_%d_percent", 100*(i+1)/len(got.Heap)), bytes/(1<<20))
	}
	return nil
}
