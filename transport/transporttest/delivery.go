package transporttest

import (
	"context"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

func diallerSendsFirst(f *fixture) {
	server, client := f.pair(transport.Limits{})
	f.relay(client, server, "ping")
	f.relay(server, client, "pong")
	require.NotEmpty(f, server.Peer().Addr)
	require.NotEmpty(f, client.Peer().Addr)
}

func listenerSendsFirst(f *fixture) {
	server, client := f.pair(transport.Limits{})
	f.relay(server, client, "ping")
	f.relay(client, server, "pong")
}

func messagesArriveWholeAndInOrder(f *fixture) {
	server, client := f.pair(transport.Limits{})
	sizes := []int{0, 1, 0, 126, 127, 128, 1200, 1500, 4096, 4097, 16382, 16383, 16384, 70_000, 3}
	for _, ends := range [][2]transport.Conn{{server, client}, {client, server}} {
		for i, size := range sizes {
			msg := payload(i, size)
			require.NoError(f, ends[0].Send(msg))
			clear(msg) // Send has copied it
		}
		for i, size := range sizes {
			f.expect(ends[1], payload(i, size))
		}
	}

	require.NoError(f, server.Send([]byte("first")))
	require.NoError(f, server.Send([]byte("second")))
	first := f.receive(client).Data
	f.settle()
	clear(first[:cap(first)]) // the receiver owns it, spare capacity included
	f.expect(client, []byte("second"))
}

func concurrentSendersKeepTheirOrder(f *fixture) {
	const senders, each = 4, 200
	server, client := f.pair(transport.Limits{})
	var wg sync.WaitGroup
	defer wg.Wait()
	for sender := range byte(senders) {
		wg.Go(func() {
			for i := range byte(each) {
				assert.NoError(f, server.Send([]byte{sender, i}))
				assert.NoError(f, server.SendDatagram([]byte{sender}))
				assert.LessOrEqual(f, server.Stats().Queued, 2*senders*each)
			}
		})
	}
	var next [senders]byte
	for got := 0; got < senders*each; {
		if m := f.receive(client); !m.Datagram {
			require.Equal(f, next[m.Data[0]], m.Data[1])
			next[m.Data[0]]++
			got++
		}
	}
}

func datagramsArriveWhole(f *fixture) {
	server, client := f.pair(transport.Limits{})
	for _, ends := range [][2]transport.Conn{{server, client}, {client, server}} {
		largest := ends[0].Stats().MaxDatagram
		require.GreaterOrEqual(f, largest, 1100, "a server's default datagram must fit")
		for _, size := range []int{0, 1, 200, largest} {
			f.relayDatagram(ends[0], ends[1], size)
		}
	}
}

// relayDatagram requires that a datagram of the given size gets through. On a
// lossy carrier it repeats it, and skips repeats of other sizes.
func (f *fixture) relayDatagram(from, to transport.Conn, size int) {
	f.Helper()
	for {
		msg := payload(size, size)
		require.NoError(f, from.SendDatagram(msg))
		clear(msg) // SendDatagram has copied it
		wait := patience
		if f.Lossy {
			wait = time.Second / 2
		}
		ctx, cancel := context.WithTimeout(f.ctx, wait)
		m, err := to.Receive(ctx)
		cancel()
		if f.Lossy && f.ctx.Err() == nil && (err != nil || len(m.Data) != size) {
			continue
		}
		require.NoError(f, err)
		require.True(f, m.Datagram)
		require.Equal(f, string(payload(size, size)), string(m.Data))
		return
	}
}

func endedContextLosesNothing(f *fixture) {
	server, client := f.pair(transport.Limits{})
	_, err := client.Receive(endedContext())
	require.ErrorIs(f, err, context.Canceled)

	// Deadlines fall before, within and between these messages.
	const count, size = 5, 30_000
	for i := range count {
		require.NoError(f, server.Send(payload(i, size)))
	}
	for i := 0; i < count; {
		require.NoError(f, f.ctx.Err())
		ctx, cancel := context.WithTimeout(f.ctx, time.Millisecond)
		m, err := client.Receive(ctx)
		cancel()
		if err != nil {
			require.ErrorIs(f, err, context.DeadlineExceeded)
			continue
		}
		require.Equal(f, payload(i, size), m.Data)
		i++
	}

	if f.Virtual {
		require.NoError(f, server.Send([]byte("waiting")))
		time.Sleep(10 * time.Second)
		m, err := client.Receive(endedContext())
		require.NoError(f, err, "an ended context polls")
		require.Equal(f, "waiting", string(m.Data))
	}
}

func quietConnectionStaysOpen(f *fixture) {
	server, client := f.pair(transport.Limits{})
	time.Sleep(patience / 2)
	f.relay(server, client, "still here")
}

func connectionsAreSeparate(f *fixture) {
	f.listen(transport.Limits{})
	first := f.dial()
	firstServer := f.accept()
	second := f.dial()
	secondServer := f.accept()
	require.NotEqual(f, firstServer.Peer().Addr, secondServer.Peer().Addr)

	f.relay(firstServer, first, "one")
	require.NoError(f, firstServer.Close(1, ""))
	f.relay(secondServer, second, "two")
	f.relay(second, secondServer, "three")
}
