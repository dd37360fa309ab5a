package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"testing"
	"testing/synctest"

	"github.com/facet/facet/bench/internal/feel"
	"github.com/facet/facet/bench/internal/tracks"
	"github.com/facet/facet/internal/dev/bench/report"
)

func runFeel(_ context.Context, opts options, out *report.Report) error {
	recording, err := tracks.ReadFile(opts.file)
	if err != nil {
		return err
	}
	var got feel.Figures
	var plot []byte
	onVirtualTime(func() {
		if got, err = feel.Measure(recording); err == nil && opts.plot != "" {
			plot, err = feel.Plot()
		}
	})
	if plot != nil {
		err = errors.Join(err, os.WriteFile(opts.plot, plot, 0o644))
	}
	if err != nil {
		return err
	}
	out.Target("corrections", got.Corrections, 0)
	out.Target("lead_ticks", got.LeadTicks, 11)
	out.Target("input_delay_ticks", got.InputDelayTicks, 0)
	out.Target("missed_inputs_percent", got.MissedPercent, 0.1)
	out.Target("interpolation_error_ratio", got.ErrorRatio, 0.15)
	out.Target("view_delay_ms", got.ViewDelayMillis, 300)
	out.Figure("lag_compensated_hits_percent", got.HitsPercent)
	out.Line("lag_compensated_hits_percent\t%.2f (≥99)", got.HitsPercent)
	out.Target("uncompensated_hits_percent", got.PlainHitsPercent, 20)
	out.Target("replay_allocs", got.ReplayAllocs, 0)
	out.Target("follow_corrections_ratio", got.FollowRatio, 0.1)
	out.Target("ball_delay_ticks", got.BallDelayTicks, 0)
	out.Target("ball_corrections", got.BallCorrections, 0)
	out.Target("group_replay_allocs", got.GroupReplayAllocs, 0)
	return nil
}

// onVirtualTime runs fn in a synctest bubble. That takes a *testing.T, which a program gets only
// from testing.Main. Main exits the process when its tests return, so this one never does.
func onVirtualTime(fn func()) {
	testing.Init()
	_ = flag.CommandLine.Parse(nil) // so that Main leaves this program's arguments alone
	done := make(chan struct{})
	test := testing.InternalTest{Name: "feel", F: func(t *testing.T) {
		synctest.Test(t, func(*testing.T) { fn() })
		close(done)
		select {}
	}}
	go testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{test}, nil, nil)
	<-done
}
