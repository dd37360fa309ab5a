package transport_test

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

func TestFailoverPassesOverDeadAddresses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, live := transport.Pipe()
		dial := transport.Failover(func(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
			switch addr + " " + fingerprint {
			case "live hash":
				return live, nil
			case "silent hash":
				<-ctx.Done()
			}
			return nil, io.EOF
		})
		waits := map[time.Duration]bool{}
		for range 100 {
			start := time.Now()
			conn, err := dial(context.Background(), "refusing, silent, live", "hash")
			require.NoError(t, err)
			require.Same(t, live, conn)
			waits[time.Since(start)] = true
		}
		// The order varies, and only silence costs time.
		require.Equal(t, map[time.Duration]bool{0: true, 250 * time.Millisecond: true}, waits)
	})
}

func TestFailoverKeepsTheFirstConnectionAndClosesLateOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		servers := make(chan transport.Conn, 3)
		conn, err := transport.Failover(func(context.Context, string, string) (transport.Conn, error) {
			time.Sleep(300 * time.Millisecond)
			server, client := transport.Pipe()
			servers <- server
			return client, nil
		})(t.Context(), "a,b,c", "")
		require.NoError(t, err)
		time.Sleep(time.Minute)
		require.Len(t, servers, 2, "the third is never dialled")

		require.NoError(t, conn.Send([]byte("hello")))
		m, err := (<-servers).Receive(t.Context())
		require.NoError(t, err)
		require.Equal(t, "hello", string(m.Data))
		_, err = (<-servers).Receive(t.Context())
		require.Equal(t, &transport.CloseError{Remote: true}, err)
	})
}

func TestFailoverNamesEachCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dials atomic.Int32
		dial := transport.Failover(func(ctx context.Context, addr, _ string) (transport.Conn, error) {
			dials.Add(1)
			if addr == "silent" {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return nil, os.ErrPermission
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := dial(ctx, "silent,refusing", "")
		require.EqualError(t, err, "refusing: permission denied\nsilent: context deadline exceeded")
		require.ErrorIs(t, err, os.ErrPermission)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		_, err = dial(t.Context(), "alone", "")
		require.Equal(t, os.ErrPermission, err)
		_, err = dial(t.Context(), "a, ,b", "")
		require.ErrorContains(t, err, "empty address")
		require.EqualValues(t, 3, dials.Load())
	})
}
