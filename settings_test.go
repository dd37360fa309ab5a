package facet_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/transport"
)

func TestEachRoleRunsItsHalfOfTheGame(t *testing.T) {
	type half struct {
		IsServer, Rules, Controls bool
		Me                        filter.Player
	}
	inLab(t, func(l *lab) {
		offline, dedicated, host := l.offline(facet.Config{}), l.serve(facet.Config{}), l.offline(facet.Config{})
		require.NoError(l, host.Listen(l.listener("host")))
		client, visitor := l.join("ann"), l.try(facet.Join{Addr: "host"})
		for p, want := range map[*peer]half{
			offline: {true, true, true, 1}, host: {true, true, true, 1}, dedicated: {true, true, false, 0},
			client: {false, false, true, 1}, visitor: {false, false, true, 2},
		} {
			got := half{IsServer: p.IsServer(), Me: p.Me().ID}
			p.OnTick(func(time.Duration) { got.Rules = true })
			p.OnClientTick(func(time.Duration) { got.Controls = true })
			l.settle()
			require.Equal(l, want, got, p.Role())
		}
	})
}

func TestByDefaultASecondHasSixtyTicksAndTwentySendsOfEachKind(t *testing.T) {
	inLab(t, func(l *lab) {
		view := ecs.NewWorld()
		game := l.offline(facet.Config{View: view})
		e := game.spawn(nil)
		var ticks, scores, places int
		game.OnTick(func(dt time.Duration) {
			require.Equal(l, time.Second/60, dt)
			ticks++
			*score.Mut(game.World(), e)++
			place.Set(game.World(), e, point{X: float32(game.Tick())})
		})
		l.settle()
		ticks = 0
		score.OnSet(view, func(ecs.Entity, int32) { scores++ })
		place.OnSet(view, func(ecs.Entity, point) { places++ })
		l.run(time.Second)
		require.Equal(l, []int{60, 20, 20}, []int{ticks, scores, places})
	})
}

func TestTheTimeOutsCanBeSet(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{IdleTimeout: 3 * time.Second, AcceptTimeout: time.Second, Accept: func(ctx context.Context, a facet.Applicant) (facet.Admission, error) {
			if a.Name == "slow" {
				<-ctx.Done()
			}
			return facet.Admission{}, ctx.Err()
		}})
		slow := l.begin(facet.Join{Name: "slow"})
		require.InDelta(l, 1, l.until(func() bool { return slow.gone != nil }).Seconds(), 0.1)
		l.join("ann").Frozen = true
		require.ErrorIs(l, srv.takeError(), context.DeadlineExceeded)
		require.InDelta(l, 3, l.until(func() bool { return len(srv.Players()) == 0 }).Seconds(), 0.1)
	})
}

func TestAClientCanSimulateJitterAndLossAndEachEndReportsItsLink(t *testing.T) {
	const sent, ms = 200, time.Millisecond
	inLab(t, func(l *lab) {
		srv, ann := l.serve(facet.Config{}), l.join("ann")
		var delays []time.Duration
		emote.Receive(ann.Net, func(text string) {
			at, err := time.Parse(time.RFC3339Nano, text)
			require.NoError(l, err)
			delays = append(delays, time.Since(at))
		})
		require.NoError(l, ann.Simulate(transport.Conditions{Latency: 100 * ms, Jitter: 200 * ms, Loss: 0.5}))
		for range sent {
			require.NoError(l, emote.Broadcast(srv.Net, time.Now().Format(time.RFC3339Nano)))
		}
		l.run(time.Second)
		// Simulate draws its own seed, so the bounds are seven standard deviations wide.
		require.InDelta(l, sent/2, len(delays), sent/4)
		require.InDelta(l, 150*ms, delays[0], float64(50*ms))
		require.Greater(l, delays[len(delays)-1], 200*ms)
		require.InDelta(l, 0.5, ann.Link().Loss, 1e-9)

		require.NoError(l, srv.Simulate(transport.Conditions{Loss: 0.25}))
		require.InDelta(l, 0.25, srv.player(ann).Link().Loss, 1e-9)
	})
}
