package trunk

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

func TestTickIsOneBatch(t *testing.T) {
	onBus(t, func(b *bus) {
		var atGateway, atRoom [500]*Lane
		for i := range atRoom {
			atGateway[i], atRoom[i] = b.pair(arena)
		}
		b.sentTo(gatewayID)
		for i, l := range atRoom {
			require.NoError(b, l.Send(payload(i, 100)))
			require.NoError(b, l.SendDatagram(payload(-i, 300)))
		}
		require.Empty(b, b.sentTo(gatewayID))
		for _, l := range atRoom {
			transport.Flush(l)
		}
		require.Len(b, b.sentTo(gatewayID), 1, "with no time passing")
		for i, l := range atGateway {
			b.expect(l, payload(i, 100))
			b.expect(l, payload(-i, 300))
		}
		require.Empty(b, b.sentTo(gatewayID))

		require.NoError(b, atRoom[0].Send(nil))
		time.Sleep(hold)
		require.Len(b, b.sentTo(gatewayID), 1, "with no Flush")
	})
}

func TestHugeMessageSharesTheTrunk(t *testing.T) {
	onBus(t, func(b *bus) {
		bigGateway, bigRoom := b.pair(arena)
		otherGateway, otherRoom := b.pair(arena)
		huge := payload(1, 20*MaxBatch+1)
		require.NoError(b, bigRoom.Send(huge))
		b.relay(otherRoom, otherGateway)
		held, _ := bigGateway.inbox.Held()
		require.Zero(b, held, "the small message did not wait for it")
		b.expect(bigGateway, huge)
		b.relay(bigRoom, bigGateway)
	})
}

// The bus checks every batch against MaxBatch. These lanes take the longest turns that there are.
func TestFullestBatchFits(t *testing.T) {
	onBus(t, func(b *bus) {
		b.relay(b.pair(arena))
		time.Sleep(3 * sweepEvery) // for the room's grant
		b.sentTo(roomID)
		terms := defaults
		terms.Peer.Addr = strings.Repeat("x", maxTerms-300)
		for range 8 {
			l := b.dial(arena, terms, newPlayer(0))
			require.NoError(b, l.Send(make([]byte, MaxBatch)))
			for range 256 {
				require.NoError(b, l.SendDatagram(make([]byte, transport.MaxDatagram)))
			}
			require.NoError(b, l.Close(1, strings.Repeat("x", transport.MaxReason)))
		}
		time.Sleep(time.Second)
		require.Greater(b, b.sentTo(roomID)[0].records, fullBatch)
	})
}

func TestUnacknowledgedBytesAreBounded(t *testing.T) {
	onBus(t, func(b *bus) {
		_, atRoom := b.pair(arena)
		b.setFate(losing(func(p parcel) bool { return p.to == roomID }))
		require.NoError(b, atRoom.Send(make([]byte, 3*maxWindow)))
		time.Sleep(time.Second)
		total := 0
		for _, p := range b.sentTo(gatewayID) {
			total += p.records
		}
		require.InDelta(b, maxWindow, total, 2*turn)
	})
}

func TestHeartbeatsKeepAQuietTrunk(t *testing.T) {
	onBus(t, func(b *bus) {
		atGateway, atRoom := b.pair(arena)
		b.sentTo(gatewayID)
		time.Sleep(30 * beat)
		require.Len(b, b.sentTo(gatewayID), 30)

		b.setFate(losing(everything)) // a heartbeat that is lost leaves no gap
		time.Sleep(silence - 2*beat)
		b.setFate(intact)
		time.Sleep(silence)
		b.relay(atGateway, atRoom)
		b.relay(atRoom, atGateway)
	})
}

func TestSilenceEndsATrunk(t *testing.T) {
	onBus(t, func(b *bus) {
		atGateway, atRoom := b.pair(arena)
		b.relay(atRoom, atGateway)
		b.setFate(losing(everything))
		start := time.Now()
		b.expectEnd(ErrSilent, 2*silence, atGateway, atRoom)
		require.InDelta(b, silence, time.Since(start), float64(sweepEvery))
		b.sentTo(roomID)
		b.expectNoTrunks()
		require.EqualValues(b, 1, b.gateway.Counts.Breaks.Load())
	})
}

func TestDeafEndTellsTheOther(t *testing.T) {
	onBus(t, func(b *bus) {
		atGateway, atRoom := b.pair(arena)
		b.setFate(losing(func(p parcel) bool { return p.to == gatewayID }))
		b.expectEnd(ErrSilent, silence+beat, atGateway)
		b.expectEnd(ErrBroken, 2*latency, atRoom)
	})
}

func TestIdleTrunkGoesAway(t *testing.T) {
	onBus(t, func(b *bus) {
		for closer := range 2 {
			atGateway, atRoom := b.pair(arena)
			require.NoError(b, []*Lane{atGateway, atRoom}[closer].Close(1, ""))
			time.Sleep(3 * sweepEvery)
			b.expectNoTrunks()
			b.sentTo(roomID)
			time.Sleep(silence)
			require.Empty(b, b.sentTo(roomID))
		}
		require.Zero(b, b.gateway.Counts.Breaks.Load()+b.room.Counts.Breaks.Load())
	})
}
