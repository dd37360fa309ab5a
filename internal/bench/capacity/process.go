package capacity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/facet/facet/internal/bench/workload"
)

const (
	// waitTimeout bounds connecting every client, and their catching up after a sample.
	waitTimeout = 30 * time.Second
	// warmupTicks cover the full states, and let the congestion windows open.
	warmupTicks = 10
)

// Compare serves each loop in turn for some ticks, round after round, and returns the
// samples by loop and round. It fails if a client ends a round with the wrong state.
func Compare(ctx context.Context, rounds, ticks int, loops ...Loop) (samples [][]Sample, err error) {
	var processes []*process
	defer func() {
		for _, p := range processes {
			err = errors.Join(err, p.stop())
		}
	}()
	for _, loop := range loops {
		p, err := start(ctx, loop)
		if err != nil {
			return nil, fmt.Errorf("starting %s: %w", loop.Name, err)
		}
		processes = append(processes, p)
		if err := p.connect(ctx, loop); err != nil {
			return nil, fmt.Errorf("connecting to %s: %w", loop.Name, err)
		}
	}
	samples = make([][]Sample, len(loops))
	for range rounds {
		for i, p := range processes {
			s, err := p.run(ticks)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", loops[i].Name, err)
			}
			samples[i] = append(samples[i], s)
		}
	}
	return samples, nil
}

// A process is a server, with its clients on this side.
type process struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
	clients []Client
	stalled []Client
}

func start(ctx context.Context, loop Loop) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.CommandContext(ctx, self)}
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), childEnv+"="+loop.Name), os.Stderr
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = json.NewDecoder(out)
	return p, p.cmd.Start()
}

func (p *process) connect(ctx context.Context, loop Loop) error {
	var at Endpoint
	if err := p.out.Decode(&at); err != nil {
		return fmt.Errorf("reading the server's address: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for range at.Players {
		c, err := loop.Dial(ctx, at)
		if err != nil {
			return err
		}
		p.clients = append(p.clients, c)
	}
	if _, err := p.run(warmupTicks); err != nil {
		return err
	}
	for i := loop.Stalls - 1; i >= 0; i-- {
		which := i * at.Players / loop.Stalls
		p.clients[which].(Watcher).Stall()
		p.stalled = append(p.stalled, p.clients[which])
		p.clients = slices.Delete(p.clients, which, which+1)
	}
	return nil
}

func (p *process) run(ticks int) (s Sample, err error) {
	if err := json.NewEncoder(p.in).Encode(ticks); err != nil {
		return s, fmt.Errorf("asking for ticks: %w", err)
	}
	if err := p.out.Decode(&s); err != nil {
		return s, fmt.Errorf("reading the server's sample: %w", err)
	}
	if err := await(p.clients, slices.Clone(s.Views)); err != nil {
		return s, err
	}
	for _, c := range p.clients {
		if w, ok := c.(Watcher); ok {
			for i, at := range w.Applied(ticks) {
				s.Deliveries = append(s.Deliveries, at.Sub(s.Began[i]))
			}
		}
	}
	return s, nil
}

// await waits for what is still on its way, until each client holds one of the views.
// Which one is not known, since a server need not accept in the order of dialling.
func await(clients []Client, views []workload.Checksum) error {
	deadline := time.Now().Add(waitTimeout)
	for i, c := range clients {
		for {
			got, err := c.Sum()
			if err != nil {
				return fmt.Errorf("client %d: %w", i, err)
			}
			if at := slices.Index(views[i:], got); at >= 0 {
				views[i], views[i+at] = views[i+at], views[i]
				break
			}
			if time.Now().After(deadline) {
				return fmt.Errorf("client %d holds %v, which is not the view of any player left", i, got)
			}
			time.Sleep(time.Second / Rate)
		}
	}
	return nil
}

// stop closes the clients first, while the server is there to answer them.
func (p *process) stop() error {
	for _, c := range slices.Concat(p.clients, p.stalled) {
		c.Close()
	}
	return errors.Join(p.in.Close(), p.cmd.Wait())
}
