package main

import (
	"runtime"
	"sync"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/dev/bench/action"
	"github.com/facet/facet/quictransport"
)

type server struct {
	mu      sync.Mutex
	net     *facet.Net
	field   *action.Field
	tickCPU time.Duration
	clock   clockMean
	before  action.Counters
}

func serve(job action.Job) (part, action.Endpoint) {
	listener, err := quictransport.Listen(loopback, quictransport.Config{})
	check(err)
	s := new(server)
	s.net, err = facet.Serve(action.Schema(coding(job)), facet.Config{MaxPlayers: action.Players}, listener)
	check(err)
	s.field, err = action.NewField(s.net)
	check(err)
	go s.run()
	return s, action.Endpoint{Addr: listener.Addr().String(), Fingerprint: listener.Fingerprint()}
}

// run gives the Net whole ticks, as Net.Run does, so that no Update falls just short of one.
func (s *server) run() {
	spare := action.Step / 2
	onClock(action.TickRate, func(dt time.Duration) {
		spare += dt
		whole := spare.Truncate(action.Step)
		spare -= whole
		s.update(whole)
	})
}

// update keeps to one thread, so that the thread's CPU time is the goroutine's.
func (s *server) update(dt time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s.clock.add(s.net.Tick() + uint64(dt/action.Step))
	began := threadCPU()
	check(s.net.Update(dt))
	s.tickCPU += threadCPU() - began
}

func (s *server) totals() action.Counters {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.net.Stats()
	c := action.Counters{Clock: s.clock.mean, TickCPU: s.tickCPU, Payload: stats.BytesSent, MissedInputs: stats.MissedInputs}
	for _, p := range s.net.Players() {
		link := p.Link()
		c.Bytes += link.BytesSent
		c.Packets += link.PacketsSent
	}
	return c
}

func (s *server) reset() {
	s.before = s.totals()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = clockMean{}
}

func (s *server) read() action.Counters { return since(s.before, s.totals()) }

// since returns how much the totals have grown.
func since(before, c action.Counters) action.Counters {
	c.TickCPU -= before.TickCPU
	c.Payload -= before.Payload
	c.Bytes -= before.Bytes
	c.Packets -= before.Packets
	c.MissedInputs -= before.MissedInputs
	return c
}

func (s *server) rest() map[uint64]action.Digest {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.field.Resting = true
	views, err := s.field.Views()
	check(err)
	return views
}
