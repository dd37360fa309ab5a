package facet

import (
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/door"
	"github.com/facet/facet/internal/schema/writable"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

// host is the side of a Net that runs the rules.
type host struct {
	net    *Net
	srv    *server.Server
	inside access.Server
	gate   gate
	door   *door.Door
	open   bool   // to players elsewhere
	room   bool   // a Rooms owns its door
	name   string // of the room
	// promised has the listeners of each Listen that waits its turn.
	promised [][]transport.Listener
	rejoins  pace.Debts[visitor]
	lineup   lineup
	partings []*parting

	players []*Player // in the order they joined
	byID    map[filter.Player]*Player
	local   *Player
	stats   Stats

	recipients []*Player // of one message

	clock      clock
	stopwatch  stopwatch
	ticks      uint64
	entryTurns int // how many may join before the next tick
	draining   bool

	handedOver bitset.Marks // since the last send
	words      bitset.Sparse
	authority  authority
	inputCheck inputCheck
}

func (h *host) init(n *Net, srv *server.Server) {
	h.net, h.srv, h.inside, h.byID = n, srv, access.Of[access.Server](srv), map[filter.Player]*Player{}
	h.gate = gate{
		net: n, accepts: make(chan struct{}, maxAccepts), started: make(chan struct{}),
		tokens: map[tokenKey]*Player{}, accounts: map[string]*Player{}, asking: map[*entrant]asker{},
	}
	h.lineup.byToken = map[tokenKey]*entrant{}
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
		if p.link.Open() {
			p.link.Pump(n.now)
			p.link.Beat(n.now)
		}
	}
	h.tendPartings()
	for _, p := range h.players { // after every heartbeat, which would otherwise start a second batch
		if p.link.Open() {
			p.link.Flush(n.now)
		}
	}
	watch.finish()
	if h.draining && h.drained() {
		n.Close()
	}
}

// drained reports whether every player elsewhere has left, and knows where to go if it was redirected.
func (h *host) drained() bool {
	var redirects int
	h.gate.locked(func() { redirects = h.gate.farewells.redirects })
	return redirects+len(h.partings) == 0 && !slices.ContainsFunc(h.players, func(p *Player) bool { return !p.local })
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
