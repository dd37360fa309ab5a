package facet

import (
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/bitset"
	"github.com/facet/facet/internal/door"
	"github.com/facet/facet/internal/tap"
	"github.com/facet/facet/internal/writable"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

// host is the side of a Net that runs the rules.
type host struct {
	net    *Net
	srv    *server.Server
	inside tap.Server
	gate   gate
	door   *door.Door
	open   bool   // to players elsewhere
	room   bool   // a Rooms owns its door
	name   string // of the room

	players []*Player // in the order they joined
	byID    map[filter.Player]*Player
	local   *Player
	stats   Stats

	clock      clock
	stopwatch  stopwatch
	ticks      uint64
	entryTurns int // how many may join before the next tick
	draining   bool

	handedOver bitset.Marks // since the last send
	words      bitset.Sparse
	authority  authority
}

func (h *host) init(n *Net, srv *server.Server) {
	h.net, h.srv, h.inside, h.byID = n, srv, tap.Of[tap.Server](srv), map[filter.Player]*Player{}
	h.gate = gate{
		net: n, accepts: make(chan struct{}, maxAccepts), started: make(chan struct{}),
		tokens: map[tokenKey]*Player{}, accounts: map[string]*Player{},
	}
	if !n.cfg.Dedicated {
		h.gate.taken = 1 // the Net's own player's, which nobody can take while that is away
	}
	h.entryTurns = n.cfg.JoinsPerTick
	h.inside.OnHandover(h.noteHandover)
}

// freeze fixes codecs and custom ids, which the game may set until the first Update or Connect.
func (n *Net) freeze() {
	h := &n.host
	if h.authority.components != nil {
		return
	}
	if h.gate.agreed = h.srv.GenerateHandshake(); n.game.Relay != nil {
		h.gate.agreed = n.game.Relay.Handshake()
	}
	close(h.gate.started)
	h.authority.components = writable.All(h.inside.Catalog())
	n.guest.writer.start(n)
	if err := n.guest.client.VerifyHandshake(h.gate.agreed); err != nil && !n.cfg.Dedicated && n.IsServer() {
		n.report(fmt.Errorf("facet: Net.Server and Net.Client were set up differently: %w", err))
	}
}

// Listen lets players join through the listeners, of any transports, which the Net then owns. An
// offline game becomes a host, and keeps its world and its player. It may be called again to add more.
func (n *Net) Listen(listeners ...transport.Listener) error {
	h := &n.host
	switch err := checkListeners(listeners); {
	case err != nil:
		return err
	case n.closed:
		return ErrClosed
	case !n.IsServer() || h.room:
		return fmt.Errorf("%w: a client or a room cannot listen", ErrMisuse)
	}
	if h.door == nil {
		h.door = newDoor(func(room string) *gate {
			if room != "" {
				return nil
			}
			return &h.gate
		}, &h.gate.refused, n.reportLater)
	}
	h.openGate()
	h.door.Listen(listeners)
	return nil
}

func (h *host) openGate() {
	h.open = true
	h.gate.locked(func() { h.gate.closed = false })
}

// Drain refuses new players, and closes the Net when the last one elsewhere has left. Suspended
// players may still resume. Run then returns. On a client it does nothing.
func (n *Net) Drain() {
	if !n.IsServer() {
		return
	}
	n.host.draining = true
	n.host.gate.locked(func() { n.host.gate.draining = true })
}

// shut closes the gate and the listeners, and sends the players elsewhere away.
func (h *host) shut() {
	if !h.open {
		return
	}
	h.closeGate()
	defer h.closeDoor(h.takeDoor()) // after the goodbyes; OnLeave may have opened another by then
	for _, p := range h.players {
		if !p.local {
			p.dismiss(&Error{Reason: Shutdown})
		}
	}
	h.removeDismissed()
	if h.room {
		h.net.Close() // a room has nobody to play offline
	}
}

func (h *host) closeGate() {
	h.open, h.draining = false, false
	h.gate.locked(func() { h.gate.closed, h.gate.draining = true, false })
	for _, e := range h.gate.take(maxPending + h.net.cfg.MaxPlayers) {
		h.turnAway(e, &Error{Reason: Shutdown})
	}
}

func (h *host) takeDoor() (d *door.Door) {
	d, h.door = h.door, nil
	return d
}

func (h *host) closeDoor(d *door.Door) {
	if d != nil {
		h.net.background.Go(d.Close)
	}
}

// abandon is shut with no callbacks, for a Net whose game code has failed.
func (h *host) abandon() {
	h.closeGate()
	for _, p := range h.players {
		h.hangUp(p, &Error{Reason: Internal})
	}
	h.closeDoor(h.takeDoor())
}

// update is the server's part of Update.
func (h *host) update(dt time.Duration) {
	n := h.net
	if !n.IsServer() {
		return
	}
	watch := &h.stopwatch
	watch.start()
	h.removeDismissed() // first, so that an account leaves before it joins again
	h.joinLocal()
	h.joinEntrants()
	for _, p := range h.players {
		h.receive(p)
	}
	h.removeDismissed()
	watch.lap(&watch.timing.Receive)

	var stream, datagrams bool
	step := n.ownRates().Step()
	for range h.clock.steps(dt, step, n.cfg.MaxCatchUp) {
		if len(n.loop.deferred) > 0 {
			break
		}
		h.tick(step)
		watch.timing.Ticks++
		stream = stream || n.ownRates().Due(h.ticks, n.cfg.SendRate)
		datagrams = datagrams || n.ownRates().Due(h.ticks, n.cfg.DatagramRate)
	}
	h.removeDismissed()
	watch.lap(&watch.timing.Rules)
	if stream || datagrams {
		h.send(stream, datagrams)
	}
	for _, p := range h.players {
		if p.link.conn != nil {
			p.link.beat(n.now)
			p.link.flush(n.now)
		}
	}
	watch.finish()
	if h.draining && !slices.ContainsFunc(h.players, func(p *Player) bool { return !p.local }) {
		n.Close()
	}
}

func (h *host) tick(step time.Duration) {
	n := h.net
	h.ticks++
	n.game.Ticks, h.entryTurns = h.ticks, n.cfg.JoinsPerTick
	if t := n.game.Timeline; t != nil {
		t.BeforeTick()
	}
	fire(&n.events.tick, step)
	if t := n.game.Timeline; t != nil {
		t.AfterTick()
	}
}
