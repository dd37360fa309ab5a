// Package capacity measures a server's CPU time under real clients on loopback. The
// server runs in a process of its own, so that none of the clients' work is counted.
//
// That process is this program again: main and TestMain begin with ServeIfChild.
package capacity

import (
	"context"
	"time"

	"github.com/facet/facet/internal/bench/workload"
)

const (
	// Rate is how many ticks a server runs in a second.
	Rate = 20
	// TurnTicks is the length of each server's turn in a round: two seconds.
	TurnTicks = 2 * Rate
	// lifetime is when a server's process ends by itself.
	lifetime = 10 * time.Minute
	// loopback is the only address that servers and clients bind.
	loopback = "127.0.0.1:0"
)

// Served is zones with as many players as two cores can both serve and play.
var Served = func() workload.Spec {
	s := workload.Zones
	s.Players, s.PlayerSteps = 300, 3
	return s
}()

// A Loop is one way to serve a game, with the clients that go with it.
type Loop struct {
	Name   string
	Listen func() (Server, error)                          // called in the server's process
	Dial   func(context.Context, Endpoint) (Client, error) // called once for each player
	// Stalls is how many clients, evenly spread, stall for good after the warm-up. Its clients
	// must be Watchers.
	Stalls int
}

// A Server lives as long as its process.
type Server interface {
	Endpoint() Endpoint
	// Admit returns once every player has connected.
	Admit(context.Context) error
	// Prepare does the work for the next n ticks that is not to be counted.
	Prepare(n int)
	// Tick runs one tick, and returns the bytes that it sent.
	Tick() (int, error)
	// Visible returns what a player should see once the prepared ticks have run.
	Visible(player int) workload.Checksum
}

// An Endpoint is where a server listens, and how many players it waits for.
type Endpoint struct {
	Addr, Fingerprint string
	Players           int
}

// A Client applies what it receives in the background.
type Client interface {
	// Sum returns the checksum of its world, or why it has stopped.
	Sum() (workload.Checksum, error)
	Close()
}

// A Watcher is a Client that times what it receives, and can stall.
type Watcher interface {
	// Applied returns when each of the last n ticks was in its world.
	Applied(n int) []time.Time
	// Stall makes it neither read nor send again, like a process that is suspended.
	Stall()
}

// A Sample describes some consecutive ticks.
type Sample struct {
	CPU   time.Duration   // of the whole process, user and system
	Ticks []time.Duration // the wall time of each call of Tick
	Began []time.Time     // when each began
	Bytes int
	Views []workload.Checksum // what each player should see afterwards
	// Deliveries holds, for each tick and each Watcher that has not stalled, the time from the
	// tick's beginning until the client had applied it.
	Deliveries []time.Duration
}

// MicrosPerPlayer returns the CPU time of one player in one tick.
func (s Sample) MicrosPerPlayer() float64 {
	return float64(s.CPU) / float64(time.Microsecond) / float64(len(s.Views)*len(s.Ticks))
}
