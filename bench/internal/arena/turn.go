package arena

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/facet/facet/internal/dev/bench/action"
)

const (
	// settleTimeout is how long the players' views have to match the server's, once all is at rest.
	settleTimeout = 5 * time.Second
	settlePoll    = 100 * time.Millisecond
	// allocationTime is for how long allocations are counted.
	allocationTime = time.Second / 2
)

// A Turn is one game, from joining to the check of every view.
type Turn struct {
	Program        string
	Job            action.Job
	Warmup, Length time.Duration
	// Profile names a file for the server's CPU profile, if one is wanted.
	Profile string
	// Allocations has them counted after the measurement, which counting would disturb.
	Allocations bool
}

// A Result is what a Turn measured.
type Result struct {
	Server, Players action.Counters
	Allocations     map[string]float64
}

// Play runs the turn. It fails if a player ends up with the wrong view.
func (t Turn) Play(ctx context.Context) (r Result, err error) {
	server, at, err := start(ctx, t.Program, t.Job)
	if err != nil {
		return r, fmt.Errorf("starting the server: %w", err)
	}
	defer func() { err = errors.Join(err, server.stop()) }()
	t.Job.Server = &at
	players, _, err := start(ctx, t.Program, t.Job)
	if err != nil {
		return r, fmt.Errorf("starting the players: %w", err)
	}
	defer func() { err = errors.Join(err, players.stop()) }()
	time.Sleep(t.Warmup)

	var served, played action.Reply
	if err := errors.Join(
		server.in.Encode(action.Order{Verb: action.Measure, Length: t.Length, Profile: t.Profile}),
		players.ask(action.Order{Verb: action.Measure, Length: t.Length}, &played),
		server.out.Decode(&served),
	); err != nil {
		return r, fmt.Errorf("measuring: %w", err)
	}
	r = Result{Server: served.Counters, Players: played.Counters}
	if t.Allocations {
		if err := server.ask(action.Order{Verb: action.CountAllocations, Length: allocationTime}, &served); err != nil {
			return r, fmt.Errorf("counting allocations: %w", err)
		}
		r.Allocations = served.Allocations
	}
	if t.Job.Bare != nil {
		return r, nil
	}
	return r, settle(server, players)
}

// settle stops the game, and waits for every view to be the one that the server means.
func settle(server, players *process) error {
	for deadline := time.Now().Add(settleTimeout); ; time.Sleep(settlePoll) {
		var held, meant action.Reply
		rest := action.Order{Verb: action.Rest}
		if err := errors.Join(players.ask(rest, &held), server.ask(rest, &meant)); err != nil {
			return fmt.Errorf("checking the views: %w", err)
		}
		if err := compare(held.Views, meant.Views); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

func compare(held, meant map[uint64]action.Digest) error {
	if len(meant) != action.Players {
		return fmt.Errorf("the server has %d players, and should have %d", len(meant), action.Players)
	}
	for player, view := range meant {
		if held[player] != view {
			return fmt.Errorf("player %d holds %+v, but should see %+v", player, held[player], view)
		}
	}
	return nil
}

type process struct {
	cmd   *exec.Cmd
	stdin io.Closer
	in    *json.Encoder
	out   *json.Decoder
}

func start(ctx context.Context, program string, job action.Job) (*process, action.Endpoint, error) {
	var at action.Endpoint
	cmd := exec.CommandContext(ctx, program)
	cmd.Env = append(os.Environ(), "QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING=true")
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, at, err
	}
	if err := cmd.Start(); err != nil {
		return nil, at, err
	}
	p := &process{cmd, stdin, json.NewEncoder(stdin), json.NewDecoder(stdout)}
	if err := errors.Join(p.in.Encode(job), p.out.Decode(&at)); err != nil {
		return nil, at, errors.Join(err, p.stop())
	}
	return p, at, nil
}

func (p *process) ask(order action.Order, reply *action.Reply) error {
	if err := p.in.Encode(order); err != nil {
		return err
	}
	return p.out.Decode(reply)
}

func (p *process) stop() error { return errors.Join(p.stdin.Close(), p.cmd.Wait()) }
