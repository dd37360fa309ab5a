package facet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/transport"
)

// twoServers returns a server at the empty address, and one at "match".
func twoServers(l *lab, cfg facet.Config) (lobby, match *peer) {
	lobby = l.serve(cfg)
	match = l.offline(facet.Config{Dedicated: true})
	require.NoError(l, match.Listen(l.listener("match")))
	return lobby, match
}

// Each outage starts, lets the server act, and ends.
var outages = map[string]func(l *lab, srv, ann *peer, act func()){
	"short": func(l *lab, srv, _ *peer, act func()) {
		require.NoError(l, srv.Simulate(transport.Conditions{Loss: 1}))
		act()
		l.run(6 * time.Second)
		require.NoError(l, srv.Simulate(transport.Conditions{}))
	},
	"unnoticed": func(l *lab, _, ann *peer, act func()) {
		ann.Condition(transport.Conditions{Loss: 1})
		act()
		l.run(25 * time.Second)
		ann.Condition(transport.Conditions{})
	},
	"suspended": func(l *lab, _, ann *peer, act func()) {
		ann.Unplug()
		l.settle()
		act()
		l.run(25 * time.Second)
		ann.Plug()
	},
}

func TestARedirectOrAKickReachesAPlayerAfterAnOutage(t *testing.T) {
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				lobby, match := twoServers(l, facet.Config{ResumeGrace: 40 * time.Second})
				ann := l.join("ann")
				p := lobby.player(ann)
				outage(l, lobby, ann, func() {
					require.NoError(l, p.Redirect(facet.Redirect{Addr: "match", Hello: []byte("seat 3")}))
					lobby.Drain()
				})
				l.until(func() bool { return len(match.Players()) == 1 })
				require.Equal(l, "seat 3", string(match.Players()[0].Hello()))
				require.Equal(l, "leave ann: redirected", lobby.log[len(lobby.log)-1])
				require.Less(l, l.until(func() bool { return lobby.Status() == facet.Idle }), time.Second, "the drain waited, and no longer than it had to")
			})
			inLab(t, func(l *lab) {
				srv := l.serve(facet.Config{ResumeGrace: 40 * time.Second})
				ann := l.join("ann")
				p := srv.player(ann)
				outage(l, srv, ann, func() { p.Kick("cheating") })
				l.until(func() bool { return ann.gone != nil })
				require.Equal(l, &facet.Error{Reason: facet.Kicked, Text: "cheating"}, ann.gone)
				require.Empty(l, srv.Players())
			})
		})
	}
}

func TestARedirectOutlastsAShortOutageEvenWithNoGrace(t *testing.T) {
	inLab(t, func(l *lab) {
		lobby, match := twoServers(l, facet.Config{})
		p := lobby.player(l.join("ann"))
		outages["short"](l, lobby, nil, func() { require.NoError(l, p.Redirect(facet.Redirect{Addr: "match"})) })
		l.until(func() bool { return len(match.Players()) == 1 })
	})
}

func TestAKickFollowsLastMessagesThatTakeLongToArrive(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann := l.join("ann")
		require.NoError(l, srv.Simulate(transport.Conditions{Bandwidth: megabit}))
		addTerrain(srv, 500, 4<<10)
		require.NoError(l, say.Broadcast(srv.Net, "last"))
		srv.player(ann).Kick("bye")
		l.until(func() bool { return ann.gone != nil })
		require.Equal(l, []string{"last"}, ann.said)
		require.Equal(l, &facet.Error{Reason: facet.Kicked, Text: "bye"}, ann.gone)
	})
}

func TestAnAccountIsToldOnceOfAKickThatItMissed(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute, MaxPlayers: 1, Accept: byHello})
		crashed := l.join("ann")
		crashed.Unplug()
		l.settle()
		srv.Players()[0].Kick("idle")
		l.step()
		require.ErrorIs(l, l.try(facet.Join{Hello: []byte("ann")}).gone, facet.Kicked)
		told := l.join("ann")
		srv.player(told).Kick("again")
		l.settle()
		l.join("ann") // a kick is no ban
	})
}

func TestAFarewellIsForgottenAfterTheGrace(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: 5 * time.Second})
		token := l.joinRaw(srv, [16]byte{}).greeting.Token
		srv.Players()[0].Kick("")
		l.run(14 * time.Second)
		require.Equal(l, facet.Kicked, l.joinRaw(srv, token).reason())
		l.run(2 * time.Second)
		require.Equal(l, facet.BadToken, l.joinRaw(srv, token).reason())
	})
}

func TestRedirectsWithPlayBetweenThemAreNoLoopAndEachIsAnEvent(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		require.NoError(l, srv.Listen(l.listener("door")))
		srv.spawn(nil)
		ann, loading := l.join("ann"), 0
		ann.OnRedirect(func(to facet.Redirect) {
			require.Equal(l, facet.Redirect{Addr: "door", Hello: []byte{}}, to)
			require.Equal(l, facet.Connecting, ann.Status())
			require.Zero(l, ann.View().Len())
			loading++
		})
		for range 20 {
			require.NoError(l, srv.player(ann).Redirect(facet.Redirect{Addr: "door"}))
			l.settle()
		}
		require.Equal(l, 20, loading)
		require.Equal(l, facet.Online, ann.Status())
	})
}

func TestTwoServersThatBounceAPlayerAreALoop(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		require.NoError(l, srv.Listen(l.listener("door")))
		srv.OnTick(func(time.Duration) {
			for _, p := range srv.Players() {
				if time.Since(p.Joined()) > 50*time.Millisecond {
					require.NoError(l, p.Redirect(facet.Redirect{Addr: "door"}))
				}
			}
		})
		ann := l.begin(facet.Join{})
		l.run(10 * time.Second)
		require.ErrorIs(l, ann.gone, facet.Redirected)
	})
}

func TestARedirectIsNotLostBehindALargeWorld(t *testing.T) {
	for _, lastMessage := range []bool{false, true} {
		inLab(t, func(l *lab) {
			lobby, match := twoServers(l, facet.Config{})
			ann := l.join("ann")
			require.NoError(l, lobby.Simulate(transport.Conditions{Bandwidth: megabit}))
			addTerrain(lobby, 1280, 4<<10)
			l.run(time.Second)
			if lastMessage {
				require.NoError(l, say.Broadcast(lobby.Net, "last"))
			}
			require.NoError(l, lobby.player(ann).Redirect(facet.Redirect{Addr: "match"}))
			took := l.until(func() bool { return len(match.Players()) == 1 })
			require.Equal(l, lastMessage, len(ann.said) == 1)
			require.Equal(l, lastMessage, took > 10*time.Second, "only a message makes the rest of the world worth waiting for")
		})
	}
}
