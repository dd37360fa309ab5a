package cluster_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/transport"
)

func TestPlayersOfTwoGatewaysShareARoomAndKeepTheirSecrets(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		l.create("dunes")
		_, other := l.newGateway()
		ann := l.join("dunes", "ann")
		bob, err := l.try(other.Dial, facet.Join{Room: "dunes", Name: "bob"})
		require.NoError(l, err)
		require.Equal(l, []string{"dunes", "dunes"}, ann.sees(label))
		require.Equal(l, []string{"ann"}, ann.sees(secret))
		require.Equal(l, []string{"bob"}, bob.sees(secret))

		on(l, ann.Net, func(n *facet.Net) {
			assert.NoError(l, word.Send(n, "last words"))
			n.Disconnect()
		})
		require.Equal(l, "last words", next(l, bob.words))
		require.Len(l, bob.sees(label), 1)
		stats := l.gateway.Stats()
		require.Equal(l, []int{0, 1, 0}, []int{stats.Players, int(stats.Routed), int(stats.Breaks)})
	})
}

func TestARoomsNameIsOnlyText(t *testing.T) {
	names := []string{"", "a", "a.b", "a.*", "*", ">", "a b", "a\r\nPUB x 0\r\n\r\n", "A", "../a", "$KV.facet_main.a", "é\x00", strings.Repeat("x", 128)}
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		for _, name := range names {
			require.ErrorIs(l, l.refusal(name), facet.NoSuchRoom, "%q", name)
			l.create(name)
		}
		for _, name := range names {
			require.Equal(l, []string{name}, l.join(name, "ann").sees(label))
		}
		require.Len(l, l.list(), len(names))
	})
}

// addressed is a listener whose carrier has found out who its peers are.
type addressed struct {
	transport.Listener
	peer transport.Peer
}

type addressedConn struct {
	transport.Conn
	peer transport.Peer
}

func (a addressed) Accept(ctx context.Context) (transport.Conn, error) {
	conn, err := a.Listener.Accept(ctx)
	return addressedConn{conn, a.peer}, err
}

func (a addressedConn) Peer() transport.Peer { return a.peer }

func TestTheRoomIsToldTheCarriersPeerWhateverTheClientSays(t *testing.T) {
	inLab(t, func(l *lab) {
		peers := make(chan transport.Peer, 2)
		l.game.Accept = func(_ context.Context, a facet.Applicant) (facet.Admission, error) {
			peers <- a.Peer
			return facet.Admission{}, nil
		}
		l.serve(cluster.ServerConfig{Match: func(_ context.Context, a facet.Applicant) (cluster.Rule, error) {
			peers <- a.Peer
			return cluster.Rule{Pool: "duel"}, nil
		}})
		peer := transport.Peer{Addr: "192.0.2.7:9", Certificates: [][]byte{{1}}, Verified: true, Header: map[string][]string{"X-Forwarded-For": {"192.0.2.1"}}}
		door := transport.NewLoopback(transport.Limits{})
		_, err := l.Gateway(addressed{door, peer})
		require.NoError(l, err)
		forged := `"},"Peer":{"Addr":"192.0.2.1:1"}}`
		_, err = l.try(door.Dial, facet.Join{Room: forged, Name: forged, Hello: []byte("\x01\x01\x21{" + forged[3:])})
		require.NoError(l, err)
		require.Equal(l, peer, next(l, peers))
		require.Equal(l, peer, next(l, peers))
	})
}

func TestHugeHeadersAreRefusedByName(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		l.create("dunes")
		door := transport.NewLoopback(transport.Limits{})
		_, err := l.Gateway(addressed{door, transport.Peer{Header: map[string][]string{"Cookie": {strings.Repeat("x", 70_000)}}}})
		require.NoError(l, err)
		_, err = l.try(door.Dial, facet.Join{Room: "dunes"})
		require.ErrorIs(l, err, facet.Malformed)
		require.ErrorContains(l, err, "headers")
	})
}

func TestARoomsReasonsReachThePlayer(t *testing.T) {
	inLab(t, func(l *lab) {
		l.game.MaxPlayers = 2
		server := l.serve(cluster.ServerConfig{})
		l.create("dunes")
		ann, bob := l.join("dunes", "ann"), l.join("dunes", "bob")
		require.ErrorIs(l, l.refusal("dunes"), facet.Full)
		l.inRoom("dunes", func(n *facet.Net) { n.Players()[0].Kick("cheat") })
		require.Equal(l, &facet.Error{Reason: facet.Kicked, Text: "cheat"}, next(l, ann.gone))
		server.Close()
		require.ErrorIs(l, next(l, bob.gone), facet.Shutdown)
		require.Empty(l, l.list())
		require.ErrorIs(l, l.refusal("dunes"), facet.NoSuchRoom)
	})
}

func TestAConnectionWithNoHelloIsRefused(t *testing.T) {
	inLab(t, func(l *lab) {
		conn, err := l.door.Dial(l.ctx, "", "")
		require.NoError(l, err)
		require.NoError(l, conn.Send([]byte("GET / HTTP/1.1")))
		for err == nil {
			_, err = conn.Receive(l.ctx)
		}
		require.ErrorContains(l, err, "not a Facet hello")
		require.EqualValues(l, 1, l.gateway.Stats().Refused)
	})
}

func TestAClosedGatewaysPlayersResumeThroughAnotherAtOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		l.create("dunes")
		_, other := l.newGateway()
		var door atomic.Pointer[transport.Loopback]
		door.Store(l.door)
		ann, err := l.try(func(ctx context.Context, _, _ string) (transport.Conn, error) { return door.Load().Dial(ctx, "", "") }, facet.Join{Room: "dunes", Name: "ann"})
		require.NoError(l, err)
		entities := func() (all []ecs.Entity) {
			on(l, ann.Net, func(n *facet.Net) {
				for e := range secret.All(n.View()) {
					all = append(all, e)
				}
			})
			return all
		}
		before, closed := entities(), time.Now()
		door.Store(other)
		l.gateway.Close()
		require.True(l, next(l, ann.resumed))
		require.Less(l, time.Since(closed), time.Second)
		require.Len(l, before, 1)
		require.Equal(l, before, entities())
	})
}

// deaf is a client's connection that can stop reading.
type deaf struct {
	transport.Conn
	on *atomic.Bool
}

func (d deaf) Receive(ctx context.Context) (transport.Message, error) {
	if d.on.Load() {
		return transport.Message{}, ctx.Err()
	}
	return d.Conn.Receive(ctx)
}

func TestASlowPlayerIsPausedByItsRoomAndCatchesUp(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(cluster.ServerConfig{})
		l.create("dunes")
		var stalled atomic.Bool
		slow, err := l.try(func(ctx context.Context, _, _ string) (transport.Conn, error) {
			conn, err := l.door.Dial(ctx, "", "")
			return deaf{conn, &stalled}, err
		}, facet.Join{Room: "dunes"})
		require.NoError(l, err)
		quick := l.join("dunes", "quick")
		stalled.Store(true)
		const ticks = 100
		for i := range ticks {
			l.inRoom("dunes", func(n *facet.Net) {
				for _, p := range n.Players() {
					cargo.Set(n.World(), p.Data.(ecs.Entity), make([]byte, 10<<10))
					label.Set(n.World(), p.Data.(ecs.Entity), fmt.Sprint(i+1))
				}
			})
			time.Sleep(50 * time.Millisecond)
		}
		require.Equal(l, []string{"100", "100"}, quick.sees(label))
		l.inRoom("dunes", func(n *facet.Net) {
			assert.EqualValues(l, 1, n.Stats().Pauses)
			assert.InDelta(l, 256<<10, n.Players()[0].Link().Queued, 64<<10, "of the 2 MB that it would have been sent")
			assert.Less(l, n.Players()[1].Link().Queued, 10, "a heartbeat at most")
		})
		stalled.Store(false)
		require.Equal(l, []string{"100", "100"}, slow.sees(label))
	})
}

func TestATickIsOneBatchHoweverManyPlayers(t *testing.T) {
	inLab(t, func(l *lab) {
		const players, ticks = 30, 40
		l.game.MaxPlayers = players
		l.serve(cluster.ServerConfig{})
		l.create("dunes")
		for range players {
			l.join("dunes", "")
		}
		l.inRoom("dunes", func(n *facet.Net) {
			n.OnTick(func(time.Duration) { label.Set(n.World(), n.Players()[0].Data.(ecs.Entity), fmt.Sprint(n.Tick())) })
		})
		time.Sleep(time.Second)
		before := l.gateway.Stats().MessagesReceived
		time.Sleep(ticks * 50 * time.Millisecond)
		require.InDelta(l, ticks, l.gateway.Stats().MessagesReceived-before, ticks/10, "credit may go by itself now and then")
	})
}

func TestALobbyRedirectsToARoomOnAnotherServer(t *testing.T) {
	inLab(t, func(l *lab) {
		for _, name := range []string{"lobby", "match"} {
			_, err := l.serve(cluster.ServerConfig{}).Open(l.ctx, name, nil)
			require.NoError(l, err)
		}
		ann := l.join("lobby", "ann")
		l.inRoom("lobby", func(n *facet.Net) { assert.NoError(l, n.Players()[0].Redirect(facet.Redirect{Room: "match"})) })
		require.Equal(l, []string{"match"}, ann.sees(label))
	})
}
