package capacity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

// childEnv marks a process that Compare made.
//
// It speaks JSON on its standard input and output: it reads its job, and writes its endpoints.
// Then a server answers each number of ticks with a Sample, and a helper with its Usage so far.
const childEnv = "FACET_BENCH_CHILD"

// A job is a part in a Loop.
type job struct {
	Loop    string
	Part    int // a helper's index, or else the server
	Started []Endpoint
}

// ServeIfChild returns at once, unless Compare made this process. Then it plays a part
// in one of loops until its input ends, and exits.
func ServeIfChild(loops ...Loop) {
	if os.Getenv(childEnv) == "" {
		return
	}
	exit := func(err error) {
		fmt.Fprintf(os.Stderr, "process %d: %v\n", os.Getpid(), err)
		os.Exit(1)
	}
	time.AfterFunc(lifetime, func() { exit(fmt.Errorf("still running after %v", lifetime)) })
	if err := work(loops, json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		exit(err)
	}
	os.Exit(0)
}

func work(loops []Loop, in *json.Decoder, out *json.Encoder) error {
	var j job
	if err := in.Decode(&j); err != nil {
		return err
	}
	switch i := slices.IndexFunc(loops, func(l Loop) bool { return l.Name == j.Loop }); {
	case i < 0:
		return fmt.Errorf("no loop is named %q", j.Loop)
	case j.Part < len(loops[i].Helpers):
		return help(loops[i].Helpers[j.Part], j.Started, in, out)
	default:
		return serve(loops[i], j.Started, in, out)
	}
}

func help(helper Helper, earlier []Endpoint, in *json.Decoder, out *json.Encoder) error {
	service, err := helper.Start(earlier)
	if err != nil {
		return err
	}
	defer service.Close()
	if err := out.Encode(service.Endpoints()); err != nil {
		return err
	}
	return answer(in, out, func(int) (Usage, error) {
		cpu, cpuErr := cpuTime()
		traffic, err := service.Traffic()
		return Usage{cpu, traffic}, errors.Join(cpuErr, err)
	})
}

func serve(loop Loop, helpers []Endpoint, in *json.Decoder, out *json.Encoder) error {
	server, err := loop.Listen(helpers)
	if err != nil {
		return err
	}
	if err := out.Encode([]Endpoint{server.Endpoint()}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	defer cancel()
	if err := server.Admit(ctx); err != nil {
		return fmt.Errorf("admitting players: %w", err)
	}
	return answer(in, out, func(ticks int) (Sample, error) { return sample(server, ticks) })
}

func answer[T any](in *json.Decoder, out *json.Encoder, reply func(ticks int) (T, error)) error {
	for {
		var ticks int
		if err := in.Decode(&ticks); err != nil {
			return err
		}
		s, err := reply(ticks)
		if err != nil {
			return err
		}
		if err := out.Encode(s); err != nil {
			return err
		}
	}
}

func sample(server Server, ticks int) (s Sample, err error) {
	server.Prepare(ticks)
	before, err := cpuTime()
	if err != nil {
		return s, err
	}
	if s, err = server.Play(ticks); err != nil {
		return s, err
	}
	after, err := cpuTime()
	s.CPU = after - before
	for p := range server.Endpoint().Players {
		s.Views = append(s.Views, server.Visible(p))
	}
	return s, err
}

// onClock is Play for a server with no clock of its own. tick returns the bytes that it sent.
func onClock(n int, tick func() (int, error)) (Sample, error) {
	s := Sample{Began: make([][]time.Time, 1)}
	clock := time.NewTicker(step)
	defer clock.Stop()
	for range n {
		began := time.Now()
		sent, err := tick()
		if err != nil {
			return s, err
		}
		s.Ticks = append(s.Ticks, time.Since(began))
		s.Began[0] = append(s.Began[0], began)
		s.Bytes += sent
		<-clock.C // after the last tick too, since its packets leave in the background
	}
	return s, nil
}
