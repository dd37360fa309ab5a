package trunk

import (
	"bytes"
	"context"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/transport/transporttest"
)

func TestConformance(t *testing.T) {
	transporttest.Run(t, transporttest.Config{
		Virtual: true,
		Listen: func(t *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
			b, terms, dialled := newBus(t), termsOf(limits), 0
			return b.room, func(context.Context, string, string) (transport.Conn, error) {
				dialled++
				terms.Peer.Addr = strconv.Itoa(dialled)
				return b.gateway.Dial(arena, terms, nil)
			}
		},
	})
}

// A player is the connection beyond a gateway. What it is sent waits until the test receives it.
type player struct {
	transport.Conn // nil
	inbox          *queue.Inbox
	datagrams      atomic.Int64
	moved          atomic.Uint64 // bytes of its streams
	holds, flushes atomic.Int64
	backlog        int
}

func (p *player) Send(msg []byte) error {
	if p.Stats().Queued+len(msg) > p.backlog {
		return transport.ErrBacklog
	}
	p.inbox.Put(bytes.Clone(msg), false)
	return nil
}

func (p *player) SendDatagram([]byte) error {
	p.datagrams.Add(1)
	return nil
}

func (p *player) HoldUntilFlush() { p.holds.Add(1) }

func (p *player) Flush() { p.flushes.Add(1) }

func (p *player) Receive(ctx context.Context) (transport.Message, error) {
	data, _, err := p.inbox.Take(ctx)
	return transport.Message{Data: data}, err
}

func (p *player) Stats() transport.Stats {
	_, held := p.inbox.Held()
	return transport.Stats{
		Queued: held, RTT: 30 * time.Millisecond, Loss: 0.25, BytesSent: 1, BytesReceived: 2, PacketsSent: 3, PacketsLost: 4, DatagramsShed: 5,
		StreamSent: 6 + p.moved.Load(), StreamReceived: 7 + p.moved.Load(),
	}
}

func newPlayer(backlog int) *player { return &player{inbox: queue.NewInbox(1), backlog: backlog} }

// splice forwards a new lane to p, whose Receive then ends with the lane's error.
func (b *bus) splice(p *player, terms Terms) (atGateway, atRoom *Lane) {
	l := b.dial(arena, terms, p)
	go func() { p.inbox.End(l.Wait()) }()
	return l, b.accept()
}

func TestStalledPlayerHoldsTheRoomBack(t *testing.T) {
	onBus(t, func(b *bus) {
		const size, backlog = 10_000, 4 << 20
		slow := newPlayer(backlog)
		atGateway, atRoom := b.splice(slow, termsOf(transport.Limits{Backlog: backlog}))
		otherGateway, otherRoom := b.pair(arena)
		sent := 0
		for ; atRoom.Send(payload(sent, size)) == nil; sent++ {
			require.Less(b, sent*size, backlog, "Send takes without limit")
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(2 * silence)
		require.ErrorIs(b, atRoom.Send(payload(sent, size)), transport.ErrBacklog)
		require.Equal(b, backlog/size, sent)
		require.Equal(b, sent*size, atRoom.Stats().Queued)
		_, inLane := atGateway.inbox.Held()
		require.LessOrEqual(b, inLane+slow.Stats().Queued, laneWindow+size, "what the gateway holds")

		require.NoError(b, atRoom.SendDatagram([]byte("position")))
		b.relay(otherRoom, otherGateway)
		b.relay(atGateway, atRoom)
		require.EqualValues(b, 1, slow.datagrams.Load())

		for i := range sent {
			b.expect(slow, payload(i, size))
		}
		time.Sleep(3 * sweepEvery)
		require.Zero(b, atRoom.Stats().Queued)
	})
}

func TestEmptyMessagesHaveAWindow(t *testing.T) {
	onBus(t, func(b *bus) {
		atGateway, atRoom := b.pair(arena)
		for range 3 * laneWindowMessages {
			require.NoError(b, atRoom.Send(nil))
		}
		time.Sleep(time.Second)
		held, _ := atGateway.inbox.Held()
		require.Equal(b, laneWindowMessages, held)
	})
}

func TestForwardEndsRatherThanSkips(t *testing.T) {
	onBus(t, func(b *bus) {
		p := newPlayer(100)
		_, atRoom := b.splice(p, defaults)
		for _, size := range []int{10, 200, 10} {
			require.NoError(b, atRoom.Send(payload(size, size)))
		}
		b.expect(p, payload(10, 10))
		_, err := p.Receive(b.within(time.Second))
		require.ErrorIs(b, err, transport.ErrBacklog)
	})
}

func TestRoomSeesThePlayer(t *testing.T) {
	onBus(t, func(b *bus) {
		p, terms := newPlayer(0), defaults
		terms.Peer = transport.Peer{Addr: "192.0.2.1:7", Certificates: [][]byte{{0, 255}}, Verified: true, Header: map[string][]string{"Cookie": {"a", "b"}}}
		_, atRoom := b.splice(p, terms)
		synctest.Wait()
		want := p.Stats()
		want.Backlog = terms.Down.Backlog
		want.MaxSend = terms.Down.MaxSend
		want.MaxDatagram = transport.MaxDatagram
		require.Equal(b, want, atRoom.Stats())
		require.Equal(b, terms.Peer, atRoom.Peer())

		terms.Peer.Addr = strings.Repeat("x", maxTerms)
		_, err := b.gateway.Dial(arena, terms, nil)
		require.ErrorIs(b, err, transport.ErrTooLarge)
	})
}

func TestRoomSeesAStreamMoveOnEitherLeg(t *testing.T) {
	onBus(t, func(b *bus) {
		p := newPlayer(maxWindow)
		atGateway, atRoom := b.splice(p, defaults)
		for _, move := range []func(){
			func() { p.moved.Add(1) },
			func() {
				b.relay(atGateway, atRoom)
				b.relay(atRoom, p)
			},
		} {
			before := atRoom.Stats()
			move()
			time.Sleep(time.Second + 2*sweepEvery)
			require.Greater(b, atRoom.Stats().StreamSent, before.StreamSent)
			require.Greater(b, atRoom.Stats().StreamReceived, before.StreamReceived)
		}
	})
}

func TestProgressIsUnknownIfTheGatewayDoesNotTellIt(t *testing.T) {
	onBus(t, func(b *bus) {
		atGateway, atRoom := b.pair(arena)
		b.relay(atGateway, atRoom)
		b.relay(atRoom, atGateway)
		b.deliver(roomID, next(atRoom, record(kindStats, []byte{1, 2, 3, 4, 5, 6, 7})))
		require.EqualValues(b, 3, atRoom.Stats().BytesSent)
		require.Zero(b, atRoom.Stats().StreamSent)
		require.Zero(b, atRoom.Stats().StreamReceived)
	})
}

func TestRelayWaitsForTheRoom(t *testing.T) {
	const count, size = 100, 10_000
	for _, backlog := range []int{2 << 20, 3 * size} {
		onBus(t, func(b *bus) {
			atGateway, atRoom := b.dial(arena, termsOf(transport.Limits{Backlog: backlog}), nil), b.accept()
			go func() {
				for i := range count {
					assert.NoError(b, atGateway.Relay(transport.Message{Data: payload(i, size)}))
				}
			}()
			time.Sleep(time.Second)
			require.LessOrEqual(b, atGateway.Stats().Queued, laneWindow+size)
			for i := range count {
				b.expect(atRoom, payload(i, size))
			}
		})
	}
}

func TestRelayStopsWaitingWhenTheLaneEnds(t *testing.T) {
	for _, end := range []func(*bus, *Lane){
		func(_ *bus, l *Lane) { l.CloseSend(1, "") },
		func(b *bus, _ *Lane) { b.gateway.Fence(Route{Room: arena.Room, Lease: arena.Lease + 1}) },
	} {
		onBus(t, func(b *bus) {
			atGateway, _ := b.pair(arena)
			b.setFate(losing(everything))
			require.NoError(b, atGateway.Send(make([]byte, laneWindow)))
			result := make(chan error, 1)
			go func() { result <- atGateway.Relay(transport.Message{}) }()
			synctest.Wait()
			require.Empty(b, result)
			end(b, atGateway)
			synctest.Wait()
			require.Len(b, result, 1)
			require.Error(b, <-result)
		})
	}
}

func TestLastMessagesComeBeforeTheClose(t *testing.T) {
	const count, size = 100, 10_000 // several windows
	lastWords := func(b *bus, from *Lane) {
		for i := range count {
			require.NoError(b, from.Send(payload(i, size)))
		}
		from.CloseSend(7, "bye")
		require.NoError(b, from.Linger(b.within(time.Second)))
	}
	hear := func(b *bus, to transport.Conn) {
		time.Sleep(2 * silence) // the trunk has gone by then
		for i := range count {
			b.expect(to, payload(i, size))
		}
		_, err := to.Receive(b.within(time.Second))
		require.Equal(b, &transport.CloseError{Code: 7, Reason: "bye", Remote: true}, err)
	}
	t.Run("up", func(t *testing.T) {
		onBus(t, func(b *bus) {
			atGateway, atRoom := b.splice(newPlayer(0), defaults)
			lastWords(b, atGateway)
			hear(b, atRoom)
		})
	})
	t.Run("down", func(t *testing.T) {
		onBus(t, func(b *bus) {
			p := newPlayer(count * size)
			atGateway, atRoom := b.dial(arena, defaults, p), b.accept()
			lastWords(b, atRoom)
			// The gateway's reader fails, and ends the lane, before the player has read anything.
			require.Error(b, atGateway.Relay(transport.Message{}))
			atGateway.CloseSend(1, "")
			p.inbox.End(atGateway.Wait())
			hear(b, p)
		})
	})
}

func TestCloseGivesUpWhenNothingGetsThrough(t *testing.T) {
	onBus(t, func(b *bus) {
		_, atRoom := b.pair(arena)
		b.setFate(losing(everything))
		require.NoError(b, atRoom.Close(1, ""))
		require.NoError(b, atRoom.Linger(b.within(transport.FlushTimeout+2*sweepEvery)))
	})
}

func TestLanesBeyondTheAcceptQueueAreBusy(t *testing.T) {
	onBus(t, func(b *bus) {
		for range queue.MaxUnaccepted {
			b.dial(arena, defaults, nil)
		}
		_, err := b.dial(arena, defaults, nil).Receive(b.within(time.Second))
		var closed *transport.CloseError
		require.ErrorAs(b, err, &closed)
		require.Equal(b, transport.CodeBusy, closed.Code)
	})
}

func TestClosedEndpointStartsNoTrunk(t *testing.T) {
	onBus(t, func(b *bus) {
		require.NoError(b, b.room.Close())
		b.expectEnd(ErrBroken, time.Second, b.dial(arena, defaults, nil))
		require.NoError(b, b.gateway.Close())
		_, err := b.gateway.Dial(arena, defaults, nil)
		require.ErrorIs(b, err, net.ErrClosed)
	})
}
