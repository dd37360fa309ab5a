package transport_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

func TestPipeCountsOnlyReliableBytesAsTheStream(t *testing.T) {
	a, b := transport.Pipe()
	require.NoError(t, a.Send(make([]byte, 100)))
	require.NoError(t, a.SendDatagram(make([]byte, 10)))
	assert.EqualValues(t, 100, a.Stats().StreamSent)
	assert.EqualValues(t, 100, b.Stats().StreamReceived)
	assert.Zero(t, a.Stats().StreamReceived)
	assert.Zero(t, b.Stats().StreamSent)
}

// moved returns how far the stream gets in d, as the Conditioner reports it.
func (r *oneWay) moved(d time.Duration) uint64 {
	before := r.link.Stats()
	time.Sleep(d)
	synctest.Wait()
	after := r.link.Stats()
	if r.from == transport.Conn(r.link) {
		return after.StreamSent - before.StreamSent
	}
	return after.StreamReceived - before.StreamReceived
}

func TestALargeMessageProgressesAtTheBandwidth(t *testing.T) {
	cond := transport.Conditions{Latency: 50 * ms, Bandwidth: 10_000}
	eachDirection(t, cond, 1, func(r *oneWay) {
		r.send(r.from.Send, 1, 100_000, cond.Latency)
		stats := r.link.Stats()
		assert.Zero(r, stats.StreamSent+stats.StreamReceived, "the first byte is still on its way")
		for range 9 {
			assert.InDelta(r, 10_000, r.moved(time.Second), 1)
		}
		assert.Len(r, r.collect(), 1)
		assert.Zero(r, r.moved(time.Second))
	})
}

func TestNothingProgressesInABlackout(t *testing.T) {
	eachDirection(t, transport.Conditions{Bandwidth: 10_000}, 1, func(r *oneWay) {
		r.send(r.from.Send, 1, 100_000, time.Second)
		require.NoError(r, r.link.Set(transport.Conditions{Bandwidth: 10_000, Loss: 1}))
		stats := r.link.Stats()
		assert.InDelta(r, 10_000, stats.StreamSent+stats.StreamReceived, 1)
		for range 20 {
			r.send(r.from.Send, 1, 1000, 0)
			assert.Zero(r, r.moved(time.Second))
		}
		require.NoError(r, r.link.Set(transport.Conditions{}))
		assert.GreaterOrEqual(r, r.moved(time.Minute), uint64(110_000))
	})
}

// A slowConn is in the middle of receiving a message.
type slowConn struct {
	transport.Conn
	received atomic.Uint64
}

func (c *slowConn) Stats() transport.Stats {
	return transport.Stats{StreamReceived: c.received.Load()}
}

func TestAWrappedLinksProgressCrossesTheSimulatedOne(t *testing.T) {
	for name, c := range map[string]struct {
		cond          transport.Conditions
		atOnce, later int
	}{
		"Perfect":  {transport.Conditions{}, 500, 500},
		"Delayed":  {transport.Conditions{Latency: 50 * ms, Bandwidth: 1000}, 0, 500},
		"Blackout": {transport.Conditions{Loss: 1}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				near, _ := transport.Pipe()
				slow := &slowConn{Conn: near}
				link, err := transport.Condition(slow, c.cond, 1)
				require.NoError(t, err)
				slow.received.Add(500)
				assert.EqualValues(t, c.atOnce, link.Stats().StreamReceived)
				time.Sleep(time.Second)
				assert.EqualValues(t, c.later, link.Stats().StreamReceived)
				require.NoError(t, link.Close(0, ""))
				require.NoError(t, transport.Linger(t.Context(), link))
			})
		})
	}
}
