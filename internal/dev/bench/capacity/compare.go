package capacity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/internal/dev/bench/workload"
)

const (
	// waitTimeout bounds connecting every client, and their catching up after a sample.
	waitTimeout = 30 * time.Second
	// warmupTicks cover the full states, and let the congestion windows open.
	warmupTicks = 10
)

// Desyncs is the error for clients that ended a turn with the wrong state. It describes each.
type Desyncs []string

func (d Desyncs) Error() string {
	return fmt.Sprintf("%d clients hold the view of no player left; %s", len(d), d[0])
}

// Compare serves each loop in turn for some ticks, round after round, and returns the
// samples by loop and round. It fails with Desyncs if clients end a turn with the wrong state.
func Compare(ctx context.Context, rounds, ticks int, loops ...Loop) (samples [][]Sample, err error) {
	var sides []*side
	defer func() {
		for _, s := range sides {
			err = errors.Join(err, s.stop())
		}
	}()
	for _, loop := range loops {
		s := &side{Loop: loop}
		sides = append(sides, s)
		if err := s.start(ctx); err != nil {
			return nil, fmt.Errorf("starting %s: %w", loop.Name, err)
		}
		if err := s.connect(ctx); err != nil {
			return nil, fmt.Errorf("connecting to %s: %w", loop.Name, err)
		}
	}
	samples = make([][]Sample, len(loops))
	for range rounds {
		for i, s := range sides {
			sample, err := s.run(ticks)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.Name, err)
			}
			samples[i] = append(samples[i], sample)
		}
	}
	return samples, nil
}

// A side is a Loop that runs, with its clients in this process.
type side struct {
	Loop
	processes []*process // the helpers, and then the server
	endpoints []Endpoint // of all those
	fronts    []Endpoint
	clients   []Client
	stalled   []Client
}

func (s *side) start(ctx context.Context) error {
	for part := range len(s.Helpers) + 1 {
		p, err := start(ctx)
		if err != nil {
			return err
		}
		s.processes = append(s.processes, p)
		at, err := ask[[]Endpoint](p, job{s.Name, part, s.endpoints})
		if err != nil {
			return fmt.Errorf("reading the address of process %d: %w", p.cmd.Process.Pid, err)
		}
		s.endpoints = append(s.endpoints, at...)
		if part < len(s.Helpers) && s.Helpers[part].Front {
			s.fronts = append(s.fronts, at...)
		}
	}
	return nil
}

func (s *side) connect(ctx context.Context) error {
	server := s.endpoints[len(s.endpoints)-1]
	fronts := s.fronts
	if fronts == nil {
		fronts = []Endpoint{server}
	}
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for player := range server.Players {
		c, err := s.Dial(ctx, fronts[player/s.rooms()%len(fronts)], player)
		if err != nil {
			return err
		}
		s.clients = append(s.clients, c)
	}
	if _, err := s.run(warmupTicks); err != nil {
		return err
	}
	for i := s.Stalls - 1; i >= 0; i-- {
		which := i * server.Players / s.Stalls
		s.clients[which].(Watcher).Stall()
		s.stalled = append(s.stalled, s.clients[which])
		s.clients = slices.Delete(s.clients, which, which+1)
	}
	return nil
}

func (s *side) rooms() int { return max(s.Rooms, 1) }

func (s *side) run(ticks int) (Sample, error) {
	used := map[string]Usage{}
	if err := s.addUsage(used, -1); err != nil {
		return Sample{}, err
	}
	sample, err := ask[Sample](s.processes[len(s.Helpers)], ticks)
	if err != nil {
		return sample, fmt.Errorf("reading the server's sample: %w", err)
	}
	if err := await(s.clients, slices.Clone(sample.Views)); err != nil {
		return sample, err
	}
	for player, c := range s.clients {
		if w, ok := c.(Watcher); ok {
			for i, at := range w.Applied(ticks) {
				sample.Deliveries = append(sample.Deliveries, at.Sub(sample.Began[player%s.rooms()][i]))
			}
		}
	}
	sample.Helpers = used
	return sample, s.addUsage(used, 1)
}

// addUsage adds what the helpers have used so far to totals, or with a sign of -1 takes it away.
func (s *side) addUsage(totals map[string]Usage, sign int64) error {
	for i, h := range s.Helpers {
		now, err := ask[Usage](s.processes[i], 0)
		if err != nil {
			return fmt.Errorf("reading the usage of %s: %w", h.Role, err)
		}
		total := totals[h.Role]
		total.CPU += time.Duration(sign * int64(now.CPU))
		total.Messages += sign * now.Messages
		total.Bytes += sign * now.Bytes
		totals[h.Role] = total
	}
	return nil
}

// await waits for what is still on its way, until each client holds one of the views.
// Which one is not known, since a server need not accept in the order of dialling.
func await(clients []Client, views []workload.Checksum) error {
	deadline := time.Now().Add(waitTimeout)
	var wrong Desyncs
	for i, c := range clients {
		for {
			got, err := c.Sum()
			if err != nil {
				return fmt.Errorf("client %d: %w", i, err)
			}
			if at := slices.Index(views, got); at >= 0 {
				views = slices.Delete(views, at, at+1)
				break
			}
			if time.Now().After(deadline) {
				wrong = append(wrong, fmt.Sprintf("client %d holds %v", i, got))
				break
			}
			time.Sleep(step)
		}
	}
	if wrong != nil {
		return wrong
	}
	return nil
}

// stop closes each part while those that it talks to are there to answer it.
func (s *side) stop() (err error) {
	for _, c := range slices.Concat(s.clients, s.stalled) {
		c.Close()
	}
	for _, p := range slices.Backward(s.processes) {
		err = errors.Join(err, p.stop())
	}
	return err
}
