package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/facet/facet/bench/internal/tracks"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/bench/report"
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

const (
	// tolerance is how far a client's x or y may be from the file's.
	tolerance = 0.005
	// rounding is the relative error allowed for float64 arithmetic on top of that.
	rounding = 1e-15
	// restTicks is a second at 20 Hz.
	restTicks = 20

	ackedName = "zones_acked"
)

// A spot is float64, since float32's own rounding would add to the codec's.
var spot = ecs.NewComponent[[2]float64]("spot")

func runBandwidth(_ context.Context, opts options, out *report.Report) error {
	recording, err := tracks.ReadFile(opts.file)
	if err != nil {
		return err
	}
	reliable, _, err := meter(recording, schema.Reliable, schema.Delta)
	if err != nil {
		return fmt.Errorf("reliable: %w", err)
	}
	acked, atRest, err := meter(recording, schema.Acked, schema.Delta)
	if err != nil {
		return fmt.Errorf("acked: %w", err)
	}
	out.Target("reliable_bytes_per_row", float64(reliable)/float64(recording.Rows), 3.5)
	out.Target("acked_bytes_per_row", float64(acked)/float64(recording.Rows), 6)
	out.Target("acked_at_rest_bytes", float64(atRest), 0)
	if err := reportDiff(recording, out); err != nil {
		return err
	}
	return runZonesAcked(opts, out)
}

// reportDiff meters the recording with schema.Diff.
func reportDiff(recording *tracks.Recording, out *report.Report) error {
	reliable, _, err := meter(recording, schema.Reliable, schema.Diff)
	if err != nil {
		return fmt.Errorf("reliable, with Diff: %w", err)
	}
	acked, _, err := meter(recording, schema.Acked, schema.Diff)
	if err != nil {
		return fmt.Errorf("acked, with Diff: %w", err)
	}
	out.Target("diff_reliable_bytes_per_row", float64(reliable)/float64(recording.Rows), 1.25)
	out.Target("diff_acked_bytes_per_row", float64(acked)/float64(recording.Rows), 2.3)
	return nil
}

// runZonesAcked times zones with Position acked, against zones as it is.
func runZonesAcked(opts options, out *report.Report) error {
	spec := workload.Zones
	spec.Position = []schema.Option{schema.Acked}
	spec.Acknowledge = true
	result, err := compare(workload.Zones, spec, opts.rounds)
	if err == nil && opts.cpuProfile != "" {
		err = profile(spec, opts.cpuProfile)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", ackedName, err)
	}
	out.Target("acked_over_reliable_time", result.ratio, 3)
	out.Value(ackedName+"_us", result.micros)
	return nil
}

// A metered replay has one viewer, who sees all, and counts the bytes that go either way.
type metered struct {
	*replay
	viewer    *viewer
	returning [workload.RoundTrip][][]byte // acknowledgements, by the ticks until they arrive
}

// meter returns the bytes that a recording takes until its last acknowledgement has
// arrived, and those of a second after that.
func meter(recording *tracks.Recording, mode schema.Mode, coding schema.Option) (moving, atRest int, err error) {
	shared, err := schema.New(
		schema.Share(spot, mode, coding, schema.Serdes(serdes.Quantized[[2]float64](2*tolerance))),
		schema.Share(track, schema.Once))
	if err != nil {
		return 0, 0, err
	}
	m := &metered{replay: newReplay(shared, func(w *ecs.World, e ecs.Entity, p tracks.Point) {
		ecs.SetIfChanged(w, e, spot, [2]float64{p.X, p.Y})
	})}
	if m.viewer, err = join(m.server, shared, wholeView); err != nil {
		return 0, 0, err
	}
	for _, frame := range recording.Frames {
		m.stage(frame)
		moving += m.tick()
		if err := errors.Join(m.err, m.viewer.check(frame, nearSpot)); err != nil {
			return 0, 0, fmt.Errorf("frame %d: %w", frame.Number, err)
		}
	}
	for range workload.RoundTrip {
		moving += m.tick()
	}
	for range restTicks {
		atRest += m.tick()
	}
	return moving, atRest, m.err
}

// tick returns the bytes that both ends sent.
func (m *metered) tick() (sent int) {
	for _, buf := range m.returning[0] {
		m.note(m.server.ApplyUpstream(m.viewer.player, buf))
	}
	for _, collect := range []iter.Seq2[filter.Player, []byte]{m.server.CollectUpdates(), m.server.CollectUnreliable()} {
		for _, buf := range collect {
			sent += len(buf)
			m.note(m.viewer.client.Apply(buf))
		}
	}
	var acks [][]byte
	for buf := range m.viewer.client.CollectUpstream() {
		sent += len(buf)
		acks = append(acks, bytes.Clone(buf))
	}
	copy(m.returning[:], m.returning[1:])
	m.returning[len(m.returning)-1] = acks
	return sent
}

// nearSpot fails unless e is within the tolerance of p.
func nearSpot(w *ecs.World, e ecs.Entity, p tracks.Point) error {
	near := func(got, want float64) bool { return math.Abs(got-want) <= tolerance+rounding*(1+math.Abs(want)) }
	if got, ok := spot.Get(w, e); !ok || !near(got[0], p.X) || !near(got[1], p.Y) {
		return fmt.Errorf("the client has track %d at %v, over %g from [%v %v]", p.Player, got, tolerance, p.X, p.Y)
	}
	return nil
}
