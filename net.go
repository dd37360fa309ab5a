// Package facet runs a multiplayer game: it joins players, ticks the simulation, keeps each
// player's world in step with the server's, and carries messages.
//
// One Net serves every role. Register the game's callbacks, then leave it offline, or call Listen
// or Connect, and call Run. The rules go in OnJoin, OnTick and message handlers, and work on
// World. What a player sees is in View, which is filled over the network or, offline and on a
// host, over a loopback link, so there is only one path.
//
// A Net belongs to the goroutine that calls Run or Update, and every callback but Config.Accept
// runs there. Other goroutines use Post. A nil callback is ignored.
//
// Packages server and client are the replicator underneath, for games that own their loop.
package facet

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

// Role is what a Net does now.
type Role uint8

// The roles.
const (
	Offline   Role = iota // the rules and one player
	Host                  // the rules, one player here and others elsewhere
	Dedicated             // the rules alone
	Client                // one player
)

// String returns the role's name in lower case.
func (r Role) String() string { return nameOf(r, "offline", "host", "dedicated", "client") }

// Status is the state of a Net's links.
type Status uint8

// The statuses.
const (
	Idle         Status = iota // offline, or closed
	Connecting                 // a client that has no full state yet
	Online                     // listening, or a client that has one
	Reconnecting               // a client that lost its link and is trying to resume
)

// String returns the status's name in lower case.
func (s Status) String() string { return nameOf(s, "idle", "connecting", "online", "reconnecting") }

func nameOf[T ~uint8](v T, names ...string) string {
	if int(v) < len(names) {
		return names[v]
	}
	return fmt.Sprint(uint8(v))
}

type tapped = access.Point[*access.Game]

// Net is one game, in whatever role.
type Net struct {
	tapped

	cfg    Config
	game   access.Game
	events events
	routes routes
	host   host
	guest  guest
	loop   loop

	conditions transport.Conditions
	now        time.Time // as of this Update
	scratch    []byte
	totals     link.Totals
	store      link.Store
	closing    bool // Close has begun
	closed     bool
	background sync.WaitGroup // listeners and links that are closing
}

// New returns an offline game. Its own player joins at the first Update, unless Connect comes first.
func New(s *schema.Schema, cfg Config) (*Net, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	entries := []schema.Entry{schema.Share(ownerID, schema.Reliable)}
	if s != nil {
		for _, e := range (*spec.Schema)(s).Entries() {
			entries = append(entries, schema.Entry(e))
		}
	}
	s, err := schema.New(entries...)
	if err != nil {
		return nil, err
	}
	n := &Net{cfg: cfg, now: time.Now()}
	n.game = access.Game{Declarations: (*spec.Schema)(s).Declarations(), Rates: n.ownRates(), Report: n.report}
	n.game.TellViewers, n.game.MaxCatchUp = n.host.tellViewers, cfg.MaxCatchUp
	n.tapped = access.NewPoint(&n.game)
	n.loop.wake, n.loop.done = make(chan struct{}, 1), make(chan struct{})
	n.routes.init(n.game.Declarations)

	replicator := cfg.Replicator
	replicator.OnError, replicator.Epoch = n.report, uint32(randomNumber())
	n.host.init(n, server.New(cfg.World, s, replicator))
	n.guest.init(n, client.New(cfg.View, s, client.Config{OnError: n.report}))
	return n, nil
}

// Serve returns a dedicated server on the listeners: New with Config.Dedicated, and then Listen.
func Serve(s *schema.Schema, cfg Config, listeners ...transport.Listener) (*Net, error) {
	cfg.Dedicated = true
	n, err := New(s, cfg)
	if err == nil {
		err = n.Listen(listeners...)
	}
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (n *Net) ownRates() access.Rates {
	return access.Rates{Tick: n.cfg.TickRate, Send: n.cfg.SendRate, Datagram: n.cfg.DatagramRate}
}

func randomNumber() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // it never fails
	return binary.LittleEndian.Uint64(b[:])
}

// Role returns what the Net does now.
func (n *Net) Role() Role {
	switch {
	case n.guest.remote != nil:
		return Client
	case n.cfg.Dedicated:
		return Dedicated
	case n.host.open:
		return Host
	}
	return Offline
}

// IsServer reports whether the rules run here: in every role but Client.
func (n *Net) IsServer() bool { return n.guest.remote == nil }

// Status returns the state of the Net's links.
func (n *Net) Status() Status {
	switch {
	case n.guest.remote != nil:
		return n.guest.remote.status
	case n.host.open:
		return Online
	}
	return Idle
}

// World returns the authoritative world, for the rules. On a client it rests, and is not the server's.
func (n *Net) World() *ecs.World { return n.cfg.World }

// View returns the world that the local player sees, for drawing. On a dedicated server it is empty.
func (n *Net) View() *ecs.World { return n.cfg.View }

// Server returns World's replicator, for marks and filters. Net manages its players and collects.
func (n *Net) Server() *server.Server { return n.host.srv }

// Client returns View's replicator, for hooks. Net applies its buffers.
func (n *Net) Client() *client.Client { return n.guest.client }

// Disconnect goes back to offline. A client leaves its server, and its View is emptied. A server
// closes its listeners and tells its players Shutdown. From a callback it takes effect when that returns.
func (n *Net) Disconnect() {
	n.outsideCallbacks(func() {
		if n.IsServer() {
			n.host.shut()
		} else { // and no more, since OnDisconnect may listen
			n.guest.leave(&Error{Reason: Left})
		}
	})
}

// Close disconnects and ends Run. It waits, for at most transport.FlushTimeout, until the other
// ends have been told; from a callback, Run or Update does that once the callback has returned.
func (n *Net) Close() {
	n.outsideCallbacks(func() {
		if n.closed {
			return
		}
		defer n.release() // even if a callback panics
		n.closing, n.loop.deferred = true, nil
		n.guest.leave(&Error{Reason: Left})
		n.host.shut()
		if n.host.local != nil { // it gets its last messages, as the others just have
			n.host.sendStream()
			n.guest.receive()
		}
		n.host.dismissLocal(Shutdown)
	})
}

// release frees what the Net holds, and runs none of the game's code.
func (n *Net) release() {
	n.closed = true
	n.loop.close()
	n.host.abandon()
	n.guest.abandon()
	n.host.srv.Close()
	n.guest.client.Close()
	n.background.Wait()
}
