package trunk

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestABatchHoldsAndFlushesEachOfItsPlayersOnce(t *testing.T) {
	onBus(t, func(b *bus) {
		c := b.crowd(3)
		require.NoError(b, c.atRoom[0].Send([]byte("frame")))
		require.NoError(b, c.atRoom[0].SendDatagram([]byte("stamp")))
		require.NoError(b, c.atRoom[1].SendDatagram([]byte("stamp")))
		time.Sleep(hold + latency)
		synctest.Wait()
		for i, want := range []int64{1, 1, 0} {
			require.Equal(b, want, c.players[i].holds.Load(), "player %d", i)
			require.Equal(b, want, c.players[i].flushes.Load(), "player %d", i)
		}
	})
}

func TestNothingFollowsAMessageThatThePlayerHadNoRoomFor(t *testing.T) {
	onBus(t, func(b *bus) {
		p := newPlayer(100)
		b.dial(arena, defaults, p)
		atRoom := b.accept()
		for _, size := range []int{10, 200, 10} {
			require.NoError(b, atRoom.Send(payload(size, size)))
		}
		time.Sleep(time.Second)
		require.Equal(b, 10, p.Stats().Queued)
	})
}

func TestAGatewaySendsWhenARoomWakesIt(t *testing.T) {
	const never = time.Second
	for name, c := range map[string]struct{ heardBefore, heardAfter, want time.Duration }{
		"it hears nothing":  {never, never, hold},
		"it hears too soon": {never, shortHold - 1, hold},
		"it hears in time":  {never, shortHold, shortHold},
		"it has just heard": {0, longHold - latency, longHold - latency},
		"it hears no more":  {0, never, longHold},
	} {
		t.Run(name, func(t *testing.T) {
			onBus(t, func(b *bus) {
				atGateway, atRoom := b.pair(arena)
				time.Sleep(3*sweepEvery + 2*longHold)
				hear := func() { b.deliver(gatewayID, next(atGateway, nil)) }
				if c.heardBefore != never {
					hear()
				}
				defer time.AfterFunc(c.heardAfter, hear).Stop()
				start := time.Now()
				b.relay(atGateway, atRoom)
				require.Equal(b, c.want+latency, time.Since(start))
			})
		})
	}
}
