package facet_test

import (
	"flag"
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/transport"
)

func TestNilCallbacksAreIgnored(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute})
		ann := l.offline(facet.Config{})
		for _, n := range []*facet.Net{srv.Net, ann.Net} {
			for _, cancel := range []func(){
				n.OnTick(nil), n.OnClientTick(nil), n.OnJoin(nil), n.OnLeave(nil), n.OnSuspend(nil), n.OnResume(nil),
				n.OnConnect(nil), n.OnDisconnect(nil), n.OnLinkLost(nil), n.OnReconnect(nil), n.OnMemberJoin(nil), n.OnMemberLeave(nil),
				n.OnError(nil),
				n.OnTiming(nil), say.Handle(n, nil), say.Receive(n, nil), ask.Handle(n, nil), ask.Receive(n, nil),
				tank.OnAppear(n, nil), facet.Validate(n, aim, nil),
			} {
				defer cancel()
			}
			require.NoError(l, n.Post(nil))
		}
		asked := 0
		ask.Handle(srv.Net, func(_ *facet.Player, _ string, reply func(string, error)) { asked++; reply("", nil) })
		require.NoError(l, ann.BeginConnect(ann.Dial, facet.Join{}))
		l.settle()
		e := tank.Spawn(srv.Net, srv.player(ann))
		aim.Add(srv.World(), e)
		l.settle()
		aim.Set(ann.View(), ann.copyOf(srv, e), point{1, 2})
		require.NoError(l, say.Send(ann.Net, "up"))
		require.NoError(l, say.Broadcast(srv.Net, "down"))
		require.NoError(l, ask.Send(ann.Net, "", nil))
		require.NoError(l, ask.SendTo(srv.Net, srv.player(ann), "", nil))
		l.settle()
		require.Equal(l, 1, asked, "a nil handler is not the first")
		require.Equal(l, point{1, 2}, get(aim, srv.World(), e))
		ann.Cut()
		l.settle()
		ann.Disconnect()
		l.settle()

		game, err := facet.Flags(flag.NewFlagSet("", flag.ContinueOnError)).Start(l.Context(), rules, facet.Config{}, transport.Carrier{}, nil)
		require.NoError(l, err)
		game.Close()
	})
}

func TestOnOpenCanBeCancelledOrNil(t *testing.T) {
	inLab(t, func(l *lab) {
		rooms, err := facet.NewRooms(l.listener(""))
		require.NoError(l, err)
		defer rooms.Close()
		opened := make(chan string, 2)
		rooms.OnOpen(nil)
		cancel := rooms.OnOpen(func(name string, _ *facet.Net) { opened <- name })
		for _, name := range []string{"first", "second"} {
			n, err := facet.New(rules, facet.Config{Dedicated: true})
			require.NoError(l, err)
			_, err = rooms.Open(name, n)
			require.NoError(l, err)
			cancel()
		}
		l.step()
		require.Len(l, rooms.Names(), 2)
		require.Len(l, opened, 1)
	})
}

// inCallback runs fn in one.
func (p *peer) inCallback(fn func()) {
	require.NoError(p.lab, p.Post(fn))
	p.lab.settle()
}

func TestListenFollowsADisconnectInTheSameCallback(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann := l.join("ann")
		for _, p := range []*peer{ann, srv} { // a client that becomes a host, and a server that moves
			p.inCallback(func() {
				p.Disconnect()
				require.NoError(l, p.Listen(l.listener("next")))
			})
			bob := l.try(facet.Join{Addr: "next"})
			require.NoError(l, bob.gone)
			require.NotNil(l, p.player(bob))
		}
	})
}

func TestAClientCanListenFromOnDisconnectAsItLeaves(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(facet.Config{})
		ann := l.join("ann")
		ann.OnDisconnect(func(error) { require.NoError(l, ann.Listen(l.listener("ann"))) })
		ann.Disconnect()
		require.NoError(l, l.try(facet.Join{Addr: "ann"}).gone)
	})
}

func TestDrainFollowsADisconnectInTheSameCallback(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		srv.inCallback(func() {
			srv.Disconnect()
			srv.Drain()
		})
		require.ErrorIs(l, srv.Update(0), facet.ErrClosed)
	})
}

func TestAListenThatIsOvertakenClosesItsListeners(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(facet.Config{})
		closer, joiner := l.offline(facet.Config{}), l.offline(facet.Config{})
		for p, first := range map[*peer]func(){
			closer: closer.Close,
			joiner: func() { require.NoError(l, joiner.BeginConnect(joiner.Dial, facet.Join{})) },
		} {
			ln := l.listener("late")
			p.inCallback(func() {
				first()
				require.NoError(l, p.Listen(ln))
			})
			_, err := ln.Accept(l.Context())
			require.ErrorIs(l, err, net.ErrClosed)
		}
		require.ErrorIs(l, joiner.takeError(), facet.ErrMisuse)
		require.Equal(l, facet.Online, joiner.Status())
	})
}

func TestALaunchThatCannotListenClosesItsListener(t *testing.T) {
	ln := transport.NewLoopback(transport.Limits{})
	carrier := transport.Carrier{Listen: func(_, _, _ string) (transport.Listener, error) { return ln, nil }}
	launch := facet.Launch{Server: true, Output: io.Discard}
	_, err := launch.Start(t.Context(), rules, facet.Config{}, carrier, (*facet.Net).Close)
	require.ErrorIs(t, err, facet.ErrClosed)
	_, err = ln.Dial(t.Context(), "", "")
	require.ErrorIs(t, err, net.ErrClosed)
}
