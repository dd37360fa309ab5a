package facet_test

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

func TestOfflinePlayerSeesOnlyWhatItsFiltersAllow(t *testing.T) {
	inLab(t, func(l *lab) {
		world := ecs.NewWorld()
		game := l.offline(facet.Config{Name: "solo", World: world})
		shown, hidden := game.spawn(nil), game.spawn(nil)
		require.NoError(l, game.Server().SetNetworked(hidden, filter.Only()))
		l.settle()
		require.Same(l, world, game.World())
		require.Equal(l, "offline idle", game.Role().String()+" "+game.Status().String())
		require.Equal(l, []string{"join solo", "connect"}, game.log)
		require.True(l, game.player(game).IsLocal())
		require.Equal(l, 1, game.View().Len())
		require.Equal(l, game.Ref(world, shown), game.Ref(game.View(), game.copyOf(game, shown)))
		require.Zero(l, game.Ref(ecs.NewWorld(), shown))
	})
}

func TestOfflineGameBecomesAHostAndGoesBack(t *testing.T) {
	inLab(t, func(l *lab) {
		host := l.offline(facet.Config{Name: "host"})
		l.settle()
		me, e := host.Me(), host.spawn(host)
		for range 2 {
			require.NoError(l, host.Listen(l.listener("")))
			guest := l.join("guest")
			require.Equal(l, []facet.Role{facet.Host, facet.Client}, []facet.Role{host.Role(), guest.Role()})
			require.Equal(l, facet.Online, host.Status())
			require.Equal(l, me.ID, guest.Owner(guest.View(), guest.copyOf(host, e)))

			host.Disconnect()
			l.settle()
			require.ErrorIs(l, guest.gone, facet.Shutdown)
			require.Equal(l, facet.Offline, host.Role())
			require.Equal(l, []facet.Member{me}, host.Roster())
			require.NotZero(l, host.copyOf(host, e))
		}
	})
}

func TestConnectingLeavesNothingOfTheOfflineGameInView(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, game := l.serve(facet.Config{}), l.offline(facet.Config{Name: "solo"})
		srv.spawn(nil)
		game.spawn(nil)
		game.spawn(nil)
		ticks := 0
		game.OnTick(func(time.Duration) { ticks++ })
		l.settle()

		require.NoError(l, game.BeginConnect(game.Dial, facet.Join{Name: "ann"}))
		require.Equal(l, facet.Connecting, game.Status())
		ticks = 0
		l.settle()
		require.Zero(l, ticks, "the rules do not run on a client")
		require.False(l, game.IsServer())
		require.Empty(l, game.Players())
		require.Equal(l, []string{"ann"}, game.names())
		require.Equal(l, 1, game.View().Len())
		require.Zero(l, srv.View().Len())

		game.Disconnect()
		l.settle()
		require.ErrorIs(l, game.gone, facet.Left)
		require.Equal(l, []string{"join ann", "leave ann: left"}, srv.log)
		require.Equal(l, []string{"solo"}, game.names())
		require.Equal(l, 2, game.View().Len())
		require.NotZero(l, ticks)
	})
}

func TestACallbackCanMoveAClientToAnotherServer(t *testing.T) {
	inLab(t, func(l *lab) {
		first, second := l.serve(facet.Config{}), l.offline(facet.Config{Dedicated: true})
		require.NoError(l, second.Listen(l.listener("second")))
		ann := l.join("ann")
		say.Receive(ann.Net, func(addr string) {
			ann.Disconnect()
			require.NoError(l, ann.BeginConnect(ann.Dial, facet.Join{Addr: addr}))
		})
		require.NoError(l, say.Broadcast(first.Net, "second"))
		l.settle()
		require.Empty(l, first.Players())
		require.Len(l, second.Players(), 1)
	})
}

func TestCallsInTheWrongRoleAreErrors(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann := l.join("ann")
		require.ErrorIs(l, ann.Listen(l.listener("x")), facet.ErrMisuse)
		require.ErrorIs(l, ann.BeginConnect(ann.Dial, facet.Join{}), facet.ErrMisuse)
		require.ErrorIs(l, srv.BeginConnect(srv.Dial, facet.Join{}), facet.ErrMisuse)
		require.ErrorIs(l, srv.Listen(), facet.ErrMisuse)
		require.ErrorIs(l, srv.Listen(nil), facet.ErrMisuse)

		game := l.offline(facet.Config{})
		require.ErrorIs(l, game.BeginConnect(nil, facet.Join{}), facet.ErrMisuse)
		require.ErrorContains(l, game.BeginConnect(game.Dial, facet.Join{Name: "\xff"}), "Join.Name")
		require.ErrorContains(l, game.BeginConnect(game.Dial, facet.Join{Hello: make([]byte, 16<<10+1)}), "hello")
		var inside []error
		require.NoError(l, game.Post(func() {
			inside = append(inside, game.Update(step), game.Connect(l.Context(), game.Dial, facet.Join{}))
		}))
		l.step()
		require.ErrorIs(l, inside[0], facet.ErrMisuse)
		require.ErrorIs(l, inside[1], facet.ErrMisuse)

		game.Close()
		for _, err := range []error{
			game.Update(step), game.Run(l.Context()), game.Post(func() {}), game.Listen(l.listener("y")),
			game.BeginConnect(game.Dial, facet.Join{}), say.Broadcast(game.Net, ""),
		} {
			require.ErrorIs(l, err, facet.ErrClosed)
		}
	})
}

func TestABadConfigNamesItsField(t *testing.T) {
	w := ecs.NewWorld()
	for field, cfg := range map[string]facet.Config{
		"MaxPlayers": {MaxPlayers: -1}, "View": {World: w, View: w}, "TickRate": {TickRate: 1001},
		"SendRate": {SendRate: 61}, "IdleTimeout": {IdleTimeout: time.Second}, "Name": {Name: strings.Repeat("n", 129)},
		"MaxDatagram": {Replicator: server.Config{MaxDatagram: 1400}},
	} {
		_, err := facet.New(rules, cfg)
		require.ErrorIs(t, err, facet.ErrMisuse)
		require.ErrorContains(t, err, field)
	}
}

func TestOneServerListensOnSeveralListeners(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		require.NoError(l, srv.Listen(l.listener("b"), l.listener("c")))
		for _, addr := range []string{"", "b", "c"} {
			require.NoError(l, l.try(facet.Join{Addr: addr}).gone)
		}
		require.Len(l, srv.Players(), 3)
	})
}

func TestRunTicksAtItsRateAndRunsWhatIsPosted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ln := transport.NewLoopback(transport.Limits{})
		srv, err := facet.Serve(rules, facet.Config{TickRate: 50}, ln)
		require.NoError(t, err)
		ticks, posted := 0, 0 // the race detector checks that both stay on one goroutine
		srv.OnTick(func(time.Duration) { ticks++ })
		ctx, stop := context.WithTimeout(t.Context(), 2010*time.Millisecond)
		defer stop()
		var wg sync.WaitGroup
		wg.Go(func() { require.NoError(t, srv.Run(ctx)) })
		for range 10 {
			wg.Go(func() { require.NoError(t, srv.Post(func() { posted++ })) })
		}

		ann, err := facet.New(rules, facet.Config{})
		require.NoError(t, err)
		require.NoError(t, ann.Connect(t.Context(), ln.Dial, facet.Join{}))
		require.Equal(t, facet.Online, ann.Status())
		ann.OnClientTick(func(dt time.Duration) { require.Equal(t, 20*time.Millisecond, dt) })
		var why error
		ann.OnDisconnect(func(err error) {
			why = err
			ann.Close()
		})
		require.NoError(t, ann.Run(t.Context()))
		wg.Wait()
		require.ErrorIs(t, why, facet.Shutdown)
		require.Equal(t, []int{100, 10}, []int{ticks, posted})
	})
}

func TestPostIsBounded(t *testing.T) {
	inLab(t, func(l *lab) {
		game := l.offline(facet.Config{})
		for range 1 << 16 {
			require.NoError(l, game.Post(func() {}))
		}
		require.ErrorIs(l, game.Post(func() {}), facet.ErrLimit)
		l.step()
		require.NoError(l, game.Post(func() {}))
	})
}

func TestALateUpdateCatchesUpByABoundedNumberOfSteps(t *testing.T) {
	inLab(t, func(l *lab) {
		game := l.offline(facet.Config{MaxCatchUp: 5})
		for _, c := range []struct {
			dt   time.Duration
			tick uint64
		}{{step / 2, 0}, {step / 2, 1}, {-time.Hour, 1}, {3 * step, 4}, {1000 * step, 9}, {step, 10}} {
			require.NoError(l, game.Update(c.dt))
			require.Equal(l, c.tick, game.Tick())
		}
	})
}

func TestTheThreeRatesAreSeparate(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{SendRate: 7, DatagramRate: 30})
		e := srv.spawn(nil)
		srv.OnTick(func(time.Duration) {
			score.Set(srv.World(), e, int32(srv.Tick()))
			place.Set(srv.World(), e, point{X: float32(srv.Tick())})
		})
		ann := l.join("ann")
		l.settle()
		var scores, places int
		score.OnSet(ann.View(), func(ecs.Entity, int32) { scores++ })
		place.OnSet(ann.View(), func(ecs.Entity, point) { places++ })
		l.run(2 * time.Second)
		require.Equal(l, []int{14, 60}, []int{scores, places})
		require.InDelta(l, srv.Tick(), ann.Tick(), 2)
		require.Equal(l, float64(ann.Tick()), ann.ViewTick())
		require.Equal(l, float64(srv.Tick()), srv.ViewTick())
		require.Equal(l, srv.Stats().BytesSent, ann.Stats().BytesReceived)
		require.Greater(l, ann.Stats().Snapshots, uint64(74))
	})
}

func TestSubscriptionsCanBeCancelled(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, ann := l.serve(facet.Config{ResumeGrace: time.Second}), l.begin(facet.Join{})
		fired := func() { l.Error("a cancelled callback ran") }
		player := func(*facet.Player) { fired() }
		for _, cancel := range []func(){
			srv.OnTick(func(time.Duration) { fired() }), srv.OnJoin(player), srv.OnSuspend(player), srv.OnResume(player),
			srv.OnLeave(func(*facet.Player, *facet.Error) { fired() }), say.Handle(srv.Net, func(*facet.Player, string) { fired() }),
			ann.OnClientTick(func(time.Duration) { fired() }), ann.OnConnect(fired), ann.OnReconnect(func(bool) { fired() }),
			ann.OnLinkLost(func(error) { fired() }), ann.OnDisconnect(func(error) { fired() }),
			ann.OnMemberJoin(func(facet.Member) { fired() }), ann.OnMemberLeave(func(facet.Member, facet.Reason) { fired() }),
			tank.OnAppear(ann.Net, func(ecs.Entity) { fired() }),
		} {
			cancel()
		}
		tank.Spawn(srv.Net, nil)
		l.settle()
		ann.Cut()
		l.settle()
		require.NoError(l, say.Send(ann.Net, "bye"))
		ann.Disconnect()
		l.settle()
		require.Len(l, srv.log, 4)
		require.Equal(l, []string{"bye"}, srv.heard)
	})
}

func TestAKindsFactoryRunsOnceWithAllItsComponents(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute})
		early := tank.Spawn(srv.Net, nil)
		score.Set(srv.World(), early, 7)
		ann := l.begin(facet.Join{})
		var scores []int32
		var owned []bool
		tank.OnAppear(ann.Net, func(e ecs.Entity) {
			require.True(l, place.Has(ann.View(), e) && loose.Has(ann.View(), e) && tank.Tag().Has(ann.View(), e))
			scores = append(scores, get(score, ann.View(), e))
			owned = append(owned, ann.Client().Owns(e))
		})
		l.settle()
		tank.Spawn(srv.Net, srv.player(ann))
		srv.spawn(nil)
		l.settle()
		ann.Cut() // the full state of a resume makes nothing appear again
		l.settle()
		require.Equal(l, []int32{7, 0}, scores)
		require.Equal(l, []bool{false, true}, owned)
	})
}

func TestSimulateDelaysPresentAndFutureLinks(t *testing.T) {
	inLab(t, func(l *lab) {
		host := l.offline(facet.Config{})
		require.NoError(l, host.Listen(l.listener("")))
		early := l.join("early")
		require.ErrorContains(l, host.Simulate(transport.Conditions{Loss: 2}), "Loss")
		require.NoError(l, host.Simulate(transport.Conditions{Latency: 400 * time.Millisecond}))
		late := l.join("late")
		delay := func(p *peer) time.Duration {
			host.heard = nil
			require.NoError(l, say.Send(p.Net, "x"))
			return l.until(func() bool { return len(host.heard) > 0 })
		}
		for _, p := range []*peer{host, early, late} {
			require.InDelta(l, 400*time.Millisecond, delay(p), float64(2*step))
		}
		require.Equal(l, 800*time.Millisecond, host.player(late).Link().RTT)
		require.Equal(l, 800*time.Millisecond, host.Link().RTT)
		require.NoError(l, host.Simulate(transport.Conditions{}))
		l.run(time.Second)
		require.Equal(l, step, delay(late))
	})
}

func TestThePackageLinksNoCarrier(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "facet/transport\n")
	require.NotRegexp(t, `(?m)quic|websocket|wstransport|^net/http$|^crypto/tls$`, string(out))
}
