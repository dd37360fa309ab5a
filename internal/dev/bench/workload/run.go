package workload

import (
	"bytes"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/bench/measure"
)

// A Run is a workload that is warm, has been checked, and is ready to be timed.
type Run struct {
	*Game
	// Checksum is what a real client held after player 0's warm-up buffers.
	Checksum Checksum

	// Only a spec with Apply or Acknowledge keeps its client past the warm-up.
	view    *ecs.World
	client  *client.Client
	pending [][][]byte // player 0's buffers, by tick

	rehearsal *rehearsal // only with Acknowledge
}

// Start builds the world of spec and warms it up. It fails if a client of player 0
// then holds anything but what that player should see.
func Start(spec Spec) (*Run, error) {
	game, err := NewGame(spec)
	if err != nil {
		return nil, err
	}
	r := &Run{Game: game}
	if spec.Acknowledge {
		if r.rehearsal, err = newRehearsal(spec); err != nil {
			return nil, err
		}
		r.view = r.rehearsal.view
		if _, err := r.Measure(measure.Warmup); err != nil {
			return nil, err
		}
		r.Checksum = Sum(r.view)
		return r, nil
	}
	r.connect()
	r.Collect(r.apply)
	for range measure.Warmup {
		r.Write()
		if spec.Rejoin {
			r.connect()
		}
		r.Collect(r.apply)
	}
	r.Checksum = Sum(r.view)
	if err := r.Check(); err != nil {
		return nil, err
	}
	if !spec.Apply {
		r.view = nil
		r.client = nil
	}
	return r, nil
}

// Prepare does the untimed work that the next n ticks need.
func (r *Run) Prepare(n int) {
	if r.rehearsal != nil {
		for range n {
			r.rehearsal.play(true)
		}
	}
	if !r.spec.Apply {
		return
	}
	for range n {
		var buffers [][]byte
		r.Write()
		r.Collect(func(buf []byte) { buffers = append(buffers, bytes.Clone(buf)) })
		r.pending = append(r.pending, buffers)
	}
}

// Tick runs one prepared tick and returns its bytes per player.
func (r *Run) Tick() float64 {
	if r.rehearsal != nil {
		return r.rehearsal.replay(r.Game)
	}
	if !r.spec.Apply {
		r.Write()
		return r.Collect(func([]byte) {})
	}
	total := 0
	for _, buf := range r.pending[0] {
		r.apply(buf)
		total += len(buf)
	}
	r.pending = r.pending[1:]
	return float64(total)
}

// Measure prepares, times and checks n ticks.
func (r *Run) Measure(n int) (measure.Sample, error) {
	r.Prepare(n)
	sample := measure.Run(n, r.Tick)
	return sample, r.Check()
}

// Check returns the first error of the ticks so far, or else any difference
// between the client, while there is one, and what it should see. Every prepared
// tick must have run.
func (r *Run) Check() error {
	if r.rehearsal != nil {
		r.rehearsal.settle(r.Game)
	}
	if r.err != nil || r.view == nil {
		return r.err
	}
	return r.check(r.view)
}

func (r *Run) connect() {
	r.view = ecs.NewWorld()
	r.client = client.New(r.view, r.Schema, client.Config{})
}

func (r *Run) apply(buf []byte) { r.Note(r.client.Apply(buf)) }
