package trunk

import (
	"encoding/json"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

// steadyTick returns a function that runs one tick at a room's end: a message for each of 500 lanes,
// a datagram too if asked, and the credit that comes back. The gateway is only scripted, so that
// every allocation is the room's.
func steadyTick(t testing.TB, datagrams bool) func() {
	const lanes, size = 500, 200
	published := make(chan uint64, 64) // the offset after each batch
	room := New(Config{
		ID: roomID, Intake: new(Intake), Silence: silence, Holds: func(uint64) bool { return true }, Report: func(err error) { t.Error(err) },
		Publish: func(_ ID, batch []byte) error {
			h, records, err := parseBatch(batch)
			if len(records) > 0 {
				published <- h.offset + uint64(len(records))
			}
			return err
		},
	})
	t.Cleanup(func() {
		room.Disown(arena.Lease)
		require.NoError(t, room.Close())
	})

	h := header{from: gatewayID, lease: arena.Lease}
	var batch []byte
	toEachLane := func(k kind, body []byte) {
		batch = h.append(batch[:0])
		start := len(batch)
		for id := range uint64(lanes) {
			batch = appendRecord(batch, k, 128+id, body) // numbers of one length
		}
		h.offset += uint64(len(batch) - start)
		room.Deliver(batch)
	}
	opening, err := json.Marshal(defaults)
	require.NoError(t, err)
	toEachLane(kindOpen, opening)
	var conns [lanes]transport.Conn
	for i := range conns {
		conns[i], err = room.Accept(t.Context())
		require.NoError(t, err)
	}

	msg, credit, ticks := make([]byte, size), []byte(nil), uint64(0)
	perTick := uint64(lanes * len(appendRecord(nil, kindLast, 128, msg)))
	if datagrams {
		perTick *= 2
	}
	tick := func() {
		for _, c := range conns {
			if c.Send(msg) != nil || datagrams && c.SendDatagram(msg) != nil {
				t.Fatal("a lane has ended")
			}
		}
		for _, c := range conns {
			transport.Flush(c)
		}
		for ticks++; h.ack < ticks*perTick; {
			h.ack = <-published
		}
		credit = envelope.AppendNumbers(credit[:0], ticks*size, ticks, 0)
		toEachLane(kindCredit, credit)
	}
	for range 200 { // until every buffer has its size
		tick()
	}
	return tick
}

// Datagrams are left to the benchmark, since the race detector makes their sync.Pool forget.
func TestSteadyTickAllocatesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tick := steadyTick(t, false)
		require.Zero(t, testing.AllocsPerRun(50, func() {
			tick()
			time.Sleep(sweepEvery)
		}))
	})
}

func BenchmarkSteadyTick(b *testing.B) {
	tick := steadyTick(b, true)
	b.ReportAllocs()
	for b.Loop() {
		tick()
	}
}

func TestSmallRoomsOfOneServerShareAMessage(t *testing.T) {
	onBus(t, func(b *bus) {
		var players, rooms []*Lane
		for i := range uint64(5) {
			atGateway, atRoom := b.pair(Route{Room: fmt.Sprint(i), Server: roomID, Lease: 10 + i})
			players = append(players, atGateway)
			rooms = append(rooms, atRoom)
		}
		b.sentTo(roomID)
		for i, l := range players {
			require.NoError(b, l.Send(make([]byte, i)))
		}
		for i, l := range rooms {
			b.expect(l, make([]byte, i))
		}
		require.Len(b, b.sentTo(roomID), 1)
	})
}
