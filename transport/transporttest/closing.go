package transporttest

import (
	"context"
	"net"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

func closeFlushes(f *fixture) {
	const count, size = 40, 2000
	server, client := f.pair(transport.Limits{})
	for i := range count {
		require.NoError(f, server.Send(payload(i, size)))
	}
	start := time.Now()
	require.NoError(f, server.Close(7, "goodbye"))
	if f.Virtual {
		require.Zero(f, time.Since(start), "Close returns at once")
	}
	require.NoError(f, server.Close(8, "too late"))
	f.expectClosed(server, transport.CloseError{Code: 7, Reason: "goodbye"})

	for i := range count {
		f.expect(client, payload(i, size))
	}
	f.expectClosed(client, transport.CloseError{Code: 7, Reason: "goodbye", Remote: true})
}

func closeWaitsForNoReceive(f *fixture) {
	server, client := f.pair(transport.Limits{})
	require.NoError(f, server.Send([]byte("last words")))
	require.NoError(f, server.Close(1<<31, ""))
	time.Sleep(patience / 2)
	f.expect(client, []byte("last words"))
	f.expectClosed(client, transport.CloseError{Code: 1 << 31, Remote: true})
}

func closeWakesEveryReceiver(f *fixture) {
	server, client := f.pair(transport.Limits{})
	receivers := []transport.Conn{server, server, server, client, client, client}
	errs := make(chan error, len(receivers))
	for _, c := range receivers {
		go func() {
			_, err := c.Receive(f.ctx)
			errs <- err
		}()
	}
	f.settle()
	require.NoError(f, client.Close(3, "done"))
	for range receivers {
		var closed *transport.CloseError
		require.ErrorAs(f, <-errs, &closed)
	}
}

func closeCutsALongReason(f *fixture) {
	server, client := f.pair(transport.Limits{})
	require.NoError(f, server.Close(1, strings.Repeat("€", transport.MaxReason)))
	want := strings.Repeat("€", transport.MaxReason/len("€"))
	f.expectClosed(client, transport.CloseError{Code: 1, Reason: want, Remote: true})
}

func closeGivesUpOnAStalledPeer(f *fixture) {
	server, client := f.pair(small)
	f.stall(server)
	require.NoError(f, server.Close(9, "too slow"))
	// A wrapper and the Conn within it may each take their time.
	ctx, cancel := context.WithTimeout(f.ctx, 2*transport.FlushTimeout+time.Second)
	defer cancel()
	require.NoError(f, transport.Linger(ctx, server))

	// The end may be missing, but never the middle.
	for i := 0; ; i++ {
		m, err := client.Receive(f.ctx)
		if err != nil {
			require.NoError(f, f.ctx.Err())
			break
		}
		require.Equal(f, payload(i, small.MaxSend), m.Data)
	}
	if !f.Lossy {
		f.expectClosed(client, transport.CloseError{Code: 9, Reason: "too slow", Remote: true})
	}
}

func bothEndsClose(f *fixture) {
	server, client := f.pair(transport.Limits{})
	ends := []transport.Conn{server, client}
	for _, c := range ends {
		require.NoError(f, c.Send([]byte("never received")))
	}
	for _, c := range ends {
		require.NoError(f, c.Close(4, "leaving"))
	}
	for _, c := range ends {
		_, err := c.Receive(f.ctx)
		var closed *transport.CloseError
		require.ErrorAs(f, err, &closed)
		require.EqualValues(f, 4, closed.Code)
	}
}

func closeBeforeAccept(f *fixture) {
	f.listen(transport.Limits{})
	client := f.dial()
	require.NoError(f, client.Send([]byte("hello")))
	require.NoError(f, client.Close(2, "and goodbye"))
	require.NoError(f, transport.Linger(f.ctx, client))

	server := f.accept()
	f.expect(server, []byte("hello"))
	f.expectClosed(server, transport.CloseError{Code: 2, Reason: "and goodbye", Remote: true})
}

func listenerClose(f *fixture) {
	server, client := f.pair(transport.Limits{})
	_, err := f.listener.Accept(endedContext())
	require.ErrorIs(f, err, context.Canceled)
	accepted := make(chan error, 1)
	go func() {
		_, err := f.listener.Accept(f.ctx)
		accepted <- err
	}()

	require.NoError(f, server.Send([]byte("last words")))
	f.settle()
	require.NoError(f, f.listener.Close())
	require.ErrorIs(f, <-accepted, net.ErrClosed)

	f.expect(client, []byte("last words"))
	_, err = client.Receive(f.ctx)
	var closed *transport.CloseError
	require.ErrorAs(f, err, &closed)
	require.Equal(f, transport.CodeShutdown, closed.Code)
}
