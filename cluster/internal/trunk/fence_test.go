package trunk

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	newerArena = Route{Room: arena.Room, Server: roomID, Lease: arena.Lease + 1}
	lobby      = Route{Room: "lobby", Server: roomID, Lease: 2}
)

func TestLostLeaseEndsOnlyItsRoom(t *testing.T) {
	for name, lose := range map[string]func(b *bus, atGateway, atRoom *Lane){
		"Fence":  func(b *bus, _, _ *Lane) { b.gateway.Fence(newerArena) },
		"Dial":   func(b *bus, _, _ *Lane) { b.relay(b.pair(newerArena)) },
		"Disown": func(b *bus, _, _ *Lane) { b.room.Disown(arena.Lease) },
		"Holds, on receiving": func(b *bus, atGateway, _ *Lane) {
			b.lapse(arena.Lease)
			require.NoError(b, atGateway.Send([]byte("too late")))
		},
		"Holds, on sending": func(b *bus, _, atRoom *Lane) {
			require.NoError(b, atRoom.Send([]byte("too late")))
			b.lapse(arena.Lease)
		},
	} {
		t.Run(name, func(t *testing.T) {
			onBus(t, func(b *bus) {
				atGateway, atRoom := b.pair(arena)
				otherGateway, otherRoom := b.pair(lobby)
				lose(b, atGateway, atRoom)
				b.expectEnd(ErrDisowned, 3*hold, atGateway, atRoom)
				b.relay(otherRoom, otherGateway)
			})
		})
	}
}

func TestOlderLeaseIsRefused(t *testing.T) {
	onBus(t, func(b *bus) {
		atGateway, atRoom := b.pair(newerArena)
		b.gateway.Fence(arena)
		b.gateway.Fence(newerArena)
		_, err := b.gateway.Dial(arena, defaults, nil)
		require.ErrorIs(b, err, ErrDisowned)
		b.relay(atRoom, atGateway)
	})
}

func TestLeaseThatIsNotHeldOpensNothing(t *testing.T) {
	onBus(t, func(b *bus) {
		b.lapse(arena.Lease)
		b.expectEnd(ErrDisowned, 3*hold, b.dial(arena, defaults, nil))
		b.expectNoLane()
		b.expectNoTrunks()
	})
}

func TestFencedOwnerThatMissedItIsNotHeard(t *testing.T) {
	onBus(t, func(b *bus) {
		oldGateway, oldRoom := b.pair(arena)
		b.setFate(losing(func(p parcel) bool { return p.ending != carryOn }))
		atGateway, atRoom := b.pair(newerArena)
		b.setFate(intact)
		require.NoError(b, oldRoom.Send([]byte("stale")))
		b.expectEnd(ErrBroken, time.Second, oldRoom)
		b.expectEnd(ErrDisowned, 0, oldGateway)
		b.relay(atRoom, atGateway)
	})
}

func TestBatchUnderAnotherLeaseOrSenderIsIgnored(t *testing.T) {
	onBus(t, func(b *bus) {
		atGateway, atRoom := b.pair(arena)
		for _, alter := range []func(*header){
			func(h *header) { h.lease-- },
			func(h *header) { h.lease++ },
			func(h *header) { h.from++ },
			func(h *header) {
				h.lease--
				h.ending = disowned
			},
		} {
			h := header{from: roomID, trunk: atGateway.t.id, lease: arena.Lease}
			alter(&h)
			b.deliver(gatewayID, appendRecord(h.append(nil), kindLast, atGateway.id, []byte("stale")))
		}
		time.Sleep(beat)
		b.relay(atRoom, atGateway)
	})
}

func TestEndingIsNotAnswered(t *testing.T) {
	onBus(t, func(b *bus) {
		b.pair(arena)
		b.sentTo(roomID)
		b.room.Disown(arena.Lease)
		time.Sleep(silence)
		require.Empty(b, b.sentTo(roomID))
	})
}
