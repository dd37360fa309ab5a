package transporttest

import (
	"encoding/binary"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

// small keeps the checks that reach a limit quick.
var small = transport.Limits{MaxSend: 32 << 10, MaxReceive: 32 << 10, Backlog: 128 << 10}

// maxBuffered is the most that a carrier with small limits may take from a sender
// whose peer does not receive.
const maxBuffered = 16 << 20

func defaultLimits(f *fixture) {
	server, client := f.pair(transport.Limits{})
	require.Equal(f, 64<<20, server.Stats().MaxSend)
	require.Equal(f, 65<<20, server.Stats().Backlog)
	require.Equal(f, 1<<20, client.Stats().MaxSend)
	require.Equal(f, 2<<20, client.Stats().Backlog)
}

func tooLargeIsRefused(f *fixture) {
	server, client := f.pair(small)
	for _, ends := range [][2]transport.Conn{{server, client}, {client, server}} {
		from, to := ends[0], ends[1]
		require.ErrorIs(f, from.Send(make([]byte, small.MaxSend+1)), transport.ErrTooLarge)
		require.ErrorIs(f, from.SendDatagram(make([]byte, from.Stats().MaxDatagram+1)), transport.ErrTooLarge)
		require.NoError(f, from.Send(payload(1, small.MaxSend)))
		f.expect(to, payload(1, small.MaxSend))
	}
}

// fill sends numbered messages of the largest size, starting at next, until the
// backlog is full. It returns the number of the first that was refused.
func (f *fixture) fill(c transport.Conn, next int) int {
	f.Helper()
	for ; ; next++ {
		require.Less(f, next*small.MaxSend, maxBuffered, "Send takes without limit")
		if err := c.Send(payload(next, small.MaxSend)); err != nil {
			require.ErrorIs(f, err, transport.ErrBacklog)
			require.LessOrEqual(f, c.Stats().Queued, small.Backlog)
			return next
		}
	}
}

// stall fills every buffer between c and a peer that does not receive. It needs
// virtual time, and returns the number of messages sent.
func (f *fixture) stall(c transport.Conn) int {
	f.Helper()
	for sent := 0; ; {
		before := sent
		if sent = f.fill(c, sent); sent == before {
			return sent
		}
		time.Sleep(2 * time.Second)
	}
}

func (f *fixture) expectFilled(c transport.Conn, sent int) {
	f.Helper()
	for i := range sent {
		f.expect(c, payload(i, small.MaxSend))
	}
}

func fullBacklogLosesNothing(f *fixture) {
	server, client := f.pair(small)
	sent := f.fill(server, 0)
	require.GreaterOrEqual(f, sent, small.Backlog/small.MaxSend)
	f.expectFilled(client, sent)
	f.settle() // word that they were received may have to travel back
	f.relay(server, client, "room again")
}

func stalledPeerIsBounded(f *fixture) {
	server, client := f.pair(small)
	sent := f.stall(server)
	require.Greater(f, server.Stats().Queued, small.Backlog-small.MaxSend)
	f.relay(client, server, "the other direction is open")

	other := f.dial()
	f.relay(f.accept(), other, "and so are other connections")

	f.expectFilled(client, sent)
	f.settle()
	require.Zero(f, server.Stats().Queued)
}

func oldestDatagramsAreShed(f *fixture) {
	// A larger burst could overflow a queue below the carrier, which drops the newest.
	const count, burst = 10_000, 50
	server, client := f.pair(transport.Limits{})
	for i := range uint32(count) {
		require.NoError(f, server.SendDatagram(binary.BigEndian.AppendUint32(nil, i)))
		if i%burst == 0 {
			time.Sleep(5 * time.Millisecond)
		}
	}
	f.settle()

	received := 0
	newest := uint32(0)
	for {
		m, err := client.Receive(endedContext())
		if err != nil {
			break
		}
		received++
		newest = max(newest, binary.BigEndian.Uint32(m.Data))
	}
	require.Less(f, received, count/2, "datagrams queue without limit")
	if !f.Lossy {
		require.EqualValues(f, count-1, newest)
	}
}
