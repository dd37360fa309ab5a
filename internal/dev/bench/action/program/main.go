// Command program is the server of the action game, or all of its players. The benchmarks build it
// and give it orders, as package action describes.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/facet/facet/internal/dev/bench/action"
)

const (
	// loopback is the only address that is bound.
	loopback = "127.0.0.1:0"
	// lifetime is when the process ends by itself.
	lifetime = 10 * time.Minute
)

// A part is a server or its players, running in the background.
type part interface {
	// reset starts the counters from zero, and read returns them.
	reset()
	read() action.Counters
	// rest stops all movement, and returns the views.
	rest() map[uint64]action.Digest
}

func main() {
	runtime.MemProfileRate = 0
	time.AfterFunc(lifetime, func() { check(fmt.Errorf("still running after %v", lifetime)) })
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var job action.Job
	check(in.Decode(&job))
	running, at := start(job)
	check(out.Encode(at))
	for {
		var order action.Order
		err := in.Decode(&order)
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		check(out.Encode(obey(running, order)))
	}
}

// check ends the process on any fault, since its figures would mean nothing.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "action:", err)
		os.Exit(1)
	}
}

func start(job action.Job) (part, action.Endpoint) {
	switch {
	case job.Server == nil && job.Bare != nil:
		return serveBare(job.Bare.Down)
	case job.Server == nil:
		return serve(job)
	case job.Bare != nil:
		return playBare(*job.Server, job.Bare.Up), *job.Server
	}
	return play(job), *job.Server
}

func obey(running part, order action.Order) action.Reply {
	switch order.Verb {
	case action.Measure:
		return action.Reply{Counters: measure(running, order)}
	case action.CountAllocations:
		return action.Reply{Allocations: countAllocations(order.Length)}
	default:
		return action.Reply{Views: running.rest()}
	}
}

func measure(running part, order action.Order) action.Counters {
	if order.Profile != "" {
		file, err := os.Create(order.Profile)
		check(err)
		check(pprof.StartCPUProfile(file))
		defer func() {
			pprof.StopCPUProfile()
			check(file.Close())
		}()
	}
	running.reset()
	began, cpu := time.Now(), processCPU()
	time.Sleep(order.Length)
	length, used := time.Since(began), processCPU()-cpu
	counters := running.read()
	counters.Length = length
	counters.CPU = used
	return counters
}

// clockMean is the Clock of action.Counters.
type clockMean struct {
	mean    float64
	samples int
}

func (c *clockMean) add(tick uint64) {
	ahead := float64(tick) - float64(time.Now().UnixNano())/float64(action.Step)
	c.samples++
	c.mean += (ahead - c.mean) / float64(c.samples)
}

// onClock calls update at a rate, for good, with the time since its last call.
func onClock(rate int, update func(dt time.Duration)) {
	last := time.Now()
	for range time.Tick(time.Second / time.Duration(rate)) {
		now := time.Now()
		update(now.Sub(last))
		last = now
	}
}

// onOwnClock is onClock for one of the players, whose ticks are spread evenly between two of the server's.
func onOwnClock(player int, epoch time.Time, update func(dt time.Duration)) {
	phase := action.Step * time.Duration(player) / action.Players
	time.Sleep(action.Step - time.Since(epoch)%action.Step + phase)
	onClock(action.TickRate, update)
}
