package trunk

import (
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// pause holds back what is for one end, and returns the bytes that waited for it when the pause ended.
func (b *bus) pause(end ID, d time.Duration, meanwhile func()) (waited int) {
	b.sentTo(end)
	over := time.Now().Add(d)
	b.setFate(func(p parcel) ([]time.Duration, error) {
		if p.to == end {
			return []time.Duration{max(latency, time.Until(over))}, nil
		}
		return intact(p)
	})
	meanwhile()
	time.Sleep(time.Until(over) - latency)
	for _, p := range b.sentTo(end) {
		waited += len(p.bytes)
	}
	return waited
}

// A fan is many lanes with one end in common, each on a trunk of its own.
type fan struct {
	hub       ID
	near, far []*Lane // near: at the hub
}

// fanIn opens trunks between the hub and each of some new peers.
func (b *bus) fanIn(hub ID, peers, trunksEach int) fan {
	f := fan{hub: hub}
	for range peers {
		gateway, room := b.gateway, b.room
		if hub == gatewayID {
			room = b.addEndpoint(new(Intake), b.holds)
		} else {
			gateway = b.addEndpoint(new(Intake), nil)
		}
		for i := range trunksEach {
			name := room.cfg.ID.String() + strconv.Itoa(i)
			atGateway, err := gateway.Dial(Route{Room: name, Server: room.cfg.ID, Lease: 1}, defaults, nil)
			require.NoError(b, err)
			atRoom, err := room.Accept(b.within(time.Second))
			require.NoError(b, err)
			near, far := atGateway, atRoom.(*Lane)
			if hub == roomID {
				near, far = far, near
			}
			f.near = append(f.near, near)
			f.far = append(f.far, far)
		}
	}
	time.Sleep(3 * sweepEvery)
	return f
}

func TestWhatWaitsForAPausedEndIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		hub               ID
		peers, trunksEach int
		want              int
	}{
		"a gateway, and one server's many rooms": {gatewayID, 1, 64, maxWindow},
		"a gateway, and many servers":            {gatewayID, 64, 1, intakeSize},
		"a server, and one gateway's many rooms": {roomID, 1, 64, maxWindow},
		"a server, and many gateways":            {roomID, 32, 2, intakeSize},
	} {
		t.Run(name, func(t *testing.T) {
			onBus(t, func(b *bus) {
				f, msg := b.fanIn(c.hub, c.peers, c.trunksEach), payload(1, 400<<10)
				waited := b.pause(f.hub, 2*time.Second, func() {
					for _, l := range f.far {
						require.NoError(b, l.Send(msg))
					}
				})
				require.InEpsilon(b, c.want, waited, 0.02)
				resumed := time.Now()
				for _, l := range f.near {
					b.expect(l, msg)
				}
				require.Less(b, time.Since(resumed), sweepEvery, "no ack waited for a sweep or a heartbeat")
			})
		})
	}
}

func TestTicksAgainstAShutWindowPutNothingOnTheBus(t *testing.T) {
	onBus(t, func(b *bus) {
		const rooms, ticks = 100, 300
		b.gateway.cfg.Intake.senders.Add(1023)
		f := b.fanIn(gatewayID, 1, rooms)
		waited := b.pause(gatewayID, 4*time.Second, func() {
			for range ticks {
				for _, l := range f.far {
					require.NoError(b, l.Send([]byte{1}))
				}
				time.Sleep(10 * time.Millisecond)
			}
		})
		const heartbeats = 4 * rooms * (fixedHeader + 6)
		require.Less(b, waited, intakeSize/1024+heartbeats)
	})
}

func TestEndpointsOfOneConnectionShareItsIntake(t *testing.T) {
	onBus(t, func(b *bus) {
		intake := b.gateway.cfg.Intake
		b.fanIn(gatewayID, 8, 2)
		require.Equal(b, intakeSize/8, intake.share())
		second := b.addEndpoint(intake, nil)
		l, err := second.Dial(arena, defaults, nil)
		require.NoError(b, err)
		require.Equal(b, intakeSize/16, intake.share())

		require.NoError(b, l.Close(1, ""))
		time.Sleep(3 * sweepEvery)
		require.Equal(b, intakeSize/8, intake.share())
	})
}

func TestABusyRoomDoesNotKeepTheWindowFromAQuietOne(t *testing.T) {
	onBus(t, func(b *bus) {
		b.gateway.cfg.Intake.senders.Add(511) // so that one batch shuts the window
		f := b.fanIn(gatewayID, 1, 2)
		require.NoError(b, f.far[0].Send(make([]byte, 4<<20)))
		time.Sleep(2*hold + latency/2) // between two acks
		sent := time.Now()
		require.NoError(b, f.far[1].Send([]byte("quiet")))
		f.far[1].Flush()
		b.expect(f.near[1], []byte("quiet"))
		require.Less(b, time.Since(sent), 6*latency)
		held, _ := f.near[0].inbox.Held()
		require.Zero(b, held)
	})
}

func TestAnEndedTrunkGivesItsPartOfTheWindowBack(t *testing.T) {
	onBus(t, func(b *bus) {
		_, busy := b.pair(arena)
		atGateway, atRoom := b.pair(lobby)
		b.setFate(losing(func(p parcel) bool { return p.lease == arena.Lease }))
		require.NoError(b, busy.Send(make([]byte, 2*maxWindow)))
		time.Sleep(sweepEvery)
		require.NoError(b, atRoom.Send([]byte("next")))
		time.Sleep(sweepEvery)
		b.room.Disown(arena.Lease)
		b.expect(atGateway, []byte("next"))
	})
}

func TestAServerThatHasNotAnsweredGetsOnlyTheFirstWindow(t *testing.T) {
	onBus(t, func(b *bus) {
		msg := payload(1, laneWindow)
		waited := b.pause(roomID, time.Second, func() {
			require.NoError(b, b.dial(arena, defaults, nil).Send(msg))
		})
		require.InEpsilon(b, firstWindow, waited, 0.02)
		b.expect(b.accept(), msg)
	})
}

// Such a peer acknowledges a trunk at once only after 512 KiB of it, so a shared window would stall.
func TestAPeerThatGrantsNothingHasAWindowForEachTrunk(t *testing.T) {
	onBus(t, func(b *bus) {
		const peer, trunks = ID(0x0f), 3
		opening, err := json.Marshal(defaults)
		require.NoError(b, err)
		for id := range uint64(trunks) {
			b.deliver(roomID, appendRecord(header{from: peer, trunk: id, lease: 1}.append(nil), kindOpen, 1, opening))
			require.NoError(b, b.accept().Send(make([]byte, 2*maxWindow)))
		}
		require.InEpsilon(b, trunks*maxWindow, b.pause(peer, time.Second, func() {}), 0.02)
	})
}
