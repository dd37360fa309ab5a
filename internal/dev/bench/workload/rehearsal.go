package workload

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
)

const (
	// RoundTrip is how many ticks after a datagram its acknowledgement is applied:
	// 100 ms at 20 Hz.
	RoundTrip = 2
	// lossPercent is the share of datagrams that each direction drops.
	lossPercent = 5
	// maxSettling is how many ticks without writes a server gets to fall silent.
	maxSettling = 100
)

// A rehearsal plays a twin of a game against real clients over a lossy network, and
// records their acknowledgements. A server is deterministic, so the game itself can
// then be timed on them, with none of the clients' work in its ticks or its caches.
type rehearsal struct {
	twin    *Game
	clients map[filter.Player]*client.Client
	view    *ecs.World // player 0's
	loss    rng

	returning [RoundTrip][]ack // by the ticks until they arrive
	script    []step           // played, and not yet replayed
}

type ack struct {
	from filter.Player
	buf  []byte
}

// A step is one tick as the server met it.
type step struct {
	acks  []ack
	write bool
	bytes float64 // that it yielded, per player
}

func newRehearsal(spec Spec) (*rehearsal, error) {
	twin, err := NewGame(spec)
	if err != nil {
		return nil, err
	}
	r := &rehearsal{twin: twin, clients: map[filter.Player]*client.Client{}, loss: 2}
	for i, p := range twin.Players {
		world := ecs.NewWorld()
		r.clients[p] = client.New(world, twin.Schema, client.Config{})
		if i == 0 {
			r.view = world
		}
	}
	return r, nil
}

func (s step) begin(g *Game) {
	for _, a := range s.acks {
		g.Note(g.Server.ApplyUpstream(a.from, a.buf))
	}
	if s.write {
		g.Write()
	}
}

// play adds a tick to the script. The server cannot tell which way the delay lies,
// so all of it is on the way back.
func (r *rehearsal) play(write bool) {
	s := step{acks: r.returning[0], write: write}
	s.begin(r.twin)
	total := r.deliver(r.twin.Server.CollectUpdates(), true) + r.deliver(r.twin.Server.CollectUnreliable(), false)
	s.bytes = float64(total) / float64(len(r.clients))
	r.script = append(r.script, s)

	var acks []ack
	for _, p := range r.twin.Players {
		for buf, reliable := range r.clients[p].CollectUpstream() {
			if r.arrives(reliable) {
				acks = append(acks, ack{p, bytes.Clone(buf)})
			}
		}
	}
	copy(r.returning[:], r.returning[1:])
	r.returning[RoundTrip-1] = acks
}

func (r *rehearsal) deliver(buffers iter.Seq2[filter.Player, []byte], reliable bool) (total int) {
	for p, buf := range buffers {
		total += len(buf)
		if r.arrives(reliable) {
			r.twin.Note(r.clients[p].Apply(buf))
		}
	}
	return total
}

func (r *rehearsal) arrives(reliable bool) bool { return reliable || r.loss.pick(100) >= lossPercent }

// replay runs the script's next tick on g, and returns its bytes per player.
func (r *rehearsal) replay(g *Game) float64 {
	s := r.script[0]
	r.script = r.script[1:]
	s.begin(g)
	sent := g.Collect(func([]byte) {})
	if sent != s.bytes {
		g.Note(fmt.Errorf("a tick yielded %g bytes a player, but %g in rehearsal", sent, s.bytes))
	}
	return sent
}

// settle runs ticks without writes until the clients have made up for every loss.
func (r *rehearsal) settle(g *Game) {
	for range maxSettling {
		r.play(false)
		if r.replay(g) == 0 {
			g.Note(r.twin.Err())
			return
		}
	}
	g.Note(fmt.Errorf("the server still sends %d ticks after the last write", maxSettling))
}
