// Package capacity measures a server's CPU time under real clients on loopback. The
// server runs in a process of its own, so that none of the clients' work is counted.
//
// That process is this program again: main and TestMain begin with ServeIfChild.
package capacity

import (
	"context"
	"time"

	"github.com/facet/facet/internal/dev/bench/workload"
)

const (
	// Rate is how many ticks a server runs in a second.
	Rate = 20
	// TurnTicks is the length of each server's turn in a round: two seconds.
	TurnTicks = 2 * Rate
	step      = time.Second / Rate
	// lifetime is when a server's process ends by itself.
	lifetime = 10 * time.Minute
	// loopback is the only address that servers and clients bind.
	loopback = "127.0.0.1:0"
)

// Served is zones with as many players as two cores can both serve and play.
var Served = func() workload.Spec {
	s := workload.Zones
	s.Players = 300
	s.PlayerSteps = 3
	return s
}()

// A Loop is one way to serve a game, with the clients that go with it.
type Loop struct {
	Name string
	// Helpers start before the server, in order.
	Helpers []Helper
	// Listen is called in the server's process, with where the helpers are.
	Listen func(helpers []Endpoint) (Server, error)
	// Dial is called once for each player. Players are dealt to the rooms in turn.
	Dial func(ctx context.Context, at Endpoint, player int) (Client, error)
	// Rooms is how many games the server runs; 1 by default.
	Rooms int
	// Stalls is how many clients, evenly spread, stall for good after the warm-up. Its clients
	// must be Watchers, in one room.
	Stalls int
}

// A Server lives as long as its process.
type Server interface {
	Endpoint() Endpoint
	// Admit returns once every player has connected.
	Admit(context.Context) error
	// Prepare does the work for the next n ticks that is not to be counted.
	Prepare(n int)
	// Play runs n ticks at Rate, and returns one tick's time after the last. It fills in the
	// sample's Ticks, Began, Bytes and Inputs.
	Play(n int) (Sample, error)
	// Visible returns what a player should see once the prepared ticks have run.
	Visible(player int) workload.Checksum
}

// An Endpoint is where a process listens, and for a server how many players it waits for.
type Endpoint struct {
	Addr, Fingerprint string
	Players           int
}

// A Helper is a further process that a server needs, such as a broker or a gateway.
type Helper struct {
	// Role names what it does. The usage of helpers with one role is added up.
	Role string
	// Front makes clients dial its endpoints in the server's place. A room's players are dealt
	// to all such endpoints in turn.
	Front bool
	// Start is called in the helper's process, with where the helpers before it are.
	Start func(earlier []Endpoint) (Service, error)
}

// A Service is a Helper that runs.
type Service interface {
	Endpoints() []Endpoint
	// Traffic returns what it has carried so far, if it counts that.
	Traffic() (Traffic, error)
	Close()
}

// Traffic is a number of messages, and their bytes.
type Traffic struct{ Messages, Bytes int64 }

// Usage is what helpers have done.
type Usage struct {
	CPU time.Duration // user and system
	Traffic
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
	CPU     time.Duration       // of the whole process, user and system
	Ticks   []time.Duration     // the wall time of each tick, unless a room runs them
	Began   [][]time.Time       // when each began, by room
	Bytes   int                 // sent to the players
	Inputs  int                 // received from them
	Helpers map[string]Usage    // by role
	Views   []workload.Checksum // what each player should see afterwards
	// Deliveries holds, for each tick and each Watcher that has not stalled, the time from the
	// tick's beginning until the client had applied it.
	Deliveries []time.Duration
}

// MicrosPerPlayer returns the server's CPU time for one player in one tick.
func (s Sample) MicrosPerPlayer() float64 { return s.PerPlayerTick(s.CPU.Seconds() * 1e6) }

// PerPlayerTick returns the share of a total that falls to one player in one tick.
func (s Sample) PerPlayerTick(total float64) float64 {
	return total / float64(len(s.Views)*len(s.Began[0]))
}
