package capacity

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/quictransport"
)

// pauseAt is low enough that a run sees stalled players both fall behind and be paused.
const pauseAt = 32 << 10

// ListenQUIC listens on loopback. Its connections do not time out, since servers wait for their turn.
func ListenQUIC() (*quictransport.Listener, error) {
	return quictransport.Listen(loopback, quictransport.Config{IdleTimeout: lifetime})
}

// netConfig lets nobody time out: servers wait for their turn, and the stalled are to stay.
func netConfig(spec workload.Spec) facet.Config {
	return facet.Config{Dedicated: true, TickRate: Rate, MaxPlayers: spec.Players, IdleTimeout: lifetime, SlowTimeout: lifetime}
}

// OnNet serves the game of HandWritten with a facet.Net at each end, and stalls some clients.
func OnNet(spec workload.Spec, stalls int) Loop {
	dial := func(ctx context.Context, at Endpoint, _ int) (Client, error) {
		return watch(ctx, at, spec, facet.Join{}, nil)
	}
	return Loop{Name: fmt.Sprintf("net with %d stalled", stalls), Stalls: stalls, Dial: dial, Listen: func([]Endpoint) (Server, error) {
		shared, err := spec.Schema()
		if err != nil {
			return nil, err
		}
		listener, err := ListenQUIC()
		if err != nil {
			return nil, err
		}
		cfg := netConfig(spec)
		cfg.PauseAt = pauseAt
		n, err := facet.Serve(shared, cfg, listener)
		if err != nil {
			return nil, err
		}
		s := &onNet{Game: &workload.Game{World: n.World(), Server: n.Server()}, net: n, spec: spec, listener: listener}
		n.OnError(s.Note)
		n.OnJoin(func(p *facet.Player) { s.Players = append(s.Players, p.ID()) })
		n.OnLeave(func(p *facet.Player, why *facet.Error) { s.Note(fmt.Errorf("player %d: %w", p.ID(), why)) })
		return s, nil
	}}
}

type onNet struct {
	*workload.Game
	net      *facet.Net
	spec     workload.Spec
	listener *quictransport.Listener
}

func (s *onNet) Endpoint() Endpoint {
	return Endpoint{s.listener.Addr().String(), s.listener.Fingerprint(), s.spec.Players}
}

func (s *onNet) Admit(ctx context.Context) error {
	for len(s.Players) < s.spec.Players {
		if _, err := s.tick(); err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		time.Sleep(step / 5)
	}
	s.net.OnTick(func(time.Duration) { s.Write() })
	return s.Populate(s.spec)
}

// Prepare has nothing to do, since all of this loop's work counts.
func (*onNet) Prepare(int) {}

func (s *onNet) Play(n int) (Sample, error) { return onClock(n, s.tick) }

func (s *onNet) tick() (int, error) {
	before := s.net.Stats().BytesSent
	s.Note(s.net.Update(step))
	return int(s.net.Stats().BytesSent - before), s.Err()
}
