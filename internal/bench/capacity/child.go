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

// childEnv holds the name of the loop that a process is to serve.
//
// It then speaks JSON on its standard input and output: it writes its Endpoint, and
// answers each number of ticks with a Sample.
const childEnv = "FACET_BENCH_LOOP"

// ServeIfChild returns at once, unless Compare made this process. Then it serves one
// of loops until its input ends, and exits.
func ServeIfChild(loops ...Loop) {
	name := os.Getenv(childEnv)
	if name == "" {
		return
	}
	exit := func(err error) {
		fmt.Fprintf(os.Stderr, "server %s: %v\n", name, err)
		os.Exit(1)
	}
	time.AfterFunc(lifetime, func() { exit(fmt.Errorf("still running after %v", lifetime)) })
	i := slices.IndexFunc(loops, func(l Loop) bool { return l.Name == name })
	if i < 0 {
		exit(errors.New("no loop has that name"))
	}
	if err := serve(loops[i], json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		exit(err)
	}
	os.Exit(0)
}

func serve(loop Loop, in *json.Decoder, out *json.Encoder) error {
	server, err := loop.Listen()
	if err != nil {
		return err
	}
	if err := out.Encode(server.Endpoint()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	defer cancel()
	if err := server.Admit(ctx); err != nil {
		return fmt.Errorf("admitting players: %w", err)
	}
	for {
		var ticks int
		if err := in.Decode(&ticks); err != nil {
			return err
		}
		s, err := sample(server, ticks)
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
	clock := time.NewTicker(time.Second / Rate)
	defer clock.Stop()
	for range ticks {
		began := time.Now()
		sent, err := server.Tick()
		if err != nil {
			return s, err
		}
		s.Ticks, s.Began, s.Bytes = append(s.Ticks, time.Since(began)), append(s.Began, began), s.Bytes+sent
		<-clock.C // after the last tick too, since its packets leave in the background
	}
	after, err := cpuTime()
	s.CPU = after - before
	for p := range server.Endpoint().Players {
		s.Views = append(s.Views, server.Visible(p))
	}
	return s, err
}
