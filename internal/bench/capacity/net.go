package capacity

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/bench/workload"
	"github.com/facet/facet/quictransport"
)

// pauseAt is low enough that a run sees stalled players both fall behind and be paused.
const pauseAt = 32 << 10

// OnNet serves the game of HandWritten with a facet.Net at each end, and stalls some clients.
func OnNet(spec workload.Spec, stalls int) Loop {
	return Loop{Name: fmt.Sprintf("net with %d stalled", stalls), Stalls: stalls, Dial: netDialer(spec), Listen: func() (Server, error) {
		shared, err := spec.Schema()
		if err != nil {
			return nil, err
		}
		// Nobody may time out: servers wait for their turn, and the stalled are to stay.
		listener, err := quictransport.Listen(loopback, quictransport.Config{IdleTimeout: lifetime})
		if err != nil {
			return nil, err
		}
		cfg := facet.Config{TickRate: Rate, MaxPlayers: spec.Players, PauseAt: pauseAt, Timeout: lifetime, SlowTimeout: lifetime}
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
		if _, err := s.Tick(); err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		time.Sleep(time.Second / Rate / 5)
	}
	s.net.OnTick(func(time.Duration) { s.Write() })
	return s.Populate(s.spec)
}

// Prepare has nothing to do, since all of this loop's work counts.
func (*onNet) Prepare(int) {}

func (s *onNet) Tick() (int, error) {
	before := s.net.Stats().BytesOut
	s.Note(s.net.Update(time.Second / Rate))
	return int(s.net.Stats().BytesOut - before), s.Err()
}
