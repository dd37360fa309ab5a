package transport_test

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

const ms = time.Millisecond

// An arrival is a numbered message, and how long after the start it came.
type arrival struct {
	n        int
	datagram bool
	at       time.Duration
}

// A oneWay is one direction of a conditioned pipe, with a receiver that is always
// waiting.
type oneWay struct {
	*testing.T
	link     *transport.Conditioner
	from     transport.Conn
	sent     int
	arrivals chan arrival
}

// eachDirection runs test on virtual time: sending through a Conditioner, and
// then receiving through one.
func eachDirection(t *testing.T, cond transport.Conditions, seed uint64, test func(*oneWay)) {
	for _, direction := range []string{"Out", "In"} {
		t.Run(direction, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				near, to := transport.Pipe()
				link, err := transport.Condition(near, cond, seed)
				require.NoError(t, err)
				r := &oneWay{T: t, link: link, from: link, arrivals: make(chan arrival, 10_000)}
				if direction == "In" {
					r.from = to
					to = link
				}
				go r.record(to, time.Now())
				synctest.Wait()
				test(r)
				require.NoError(t, link.Close(0, ""))
				require.NoError(t, transport.Linger(t.Context(), link))
			})
		})
	}
}

func (r *oneWay) record(c transport.Conn, start time.Time) {
	for {
		m, err := c.Receive(context.Background())
		if err != nil {
			return
		}
		r.arrivals <- arrival{int(binary.BigEndian.Uint32(m.Data)), m.Datagram, time.Since(start)}
	}
}

// send sends count messages of size bytes, one every gap.
func (r *oneWay) send(with func([]byte) error, count, size int, gap time.Duration) {
	for range count {
		msg := make([]byte, size)
		binary.BigEndian.PutUint32(msg, uint32(r.sent))
		r.sent++
		require.NoError(r, with(msg))
		time.Sleep(gap)
		synctest.Wait()
	}
}

// collect returns what has arrived a minute from now.
func (r *oneWay) collect() (got []arrival) {
	time.Sleep(time.Minute)
	for len(r.arrivals) > 0 {
		got = append(got, <-r.arrivals)
	}
	return got
}

func inOrder(got []arrival) bool {
	return slices.IsSortedFunc(got, func(a, b arrival) int { return a.n - b.n })
}

func TestLatencyDelaysBothKinds(t *testing.T) {
	eachDirection(t, transport.Conditions{Latency: 30 * ms}, 1, func(r *oneWay) {
		r.send(r.from.Send, 1, 4, 5*ms)
		r.send(r.from.SendDatagram, 1, 4, 0)
		assert.Equal(r, []arrival{{0, false, 30 * ms}, {1, true, 35 * ms}}, r.collect())
		assert.Equal(r, 60*ms, r.link.Stats().RTT)
	})
}

func TestJitterStaysInRange(t *testing.T) {
	eachDirection(t, transport.Conditions{Latency: 30 * ms, Jitter: 10 * ms}, 1, func(r *oneWay) {
		r.send(r.from.SendDatagram, 200, 4, 0)
		got := r.collect()
		require.Len(r, got, 200)
		assert.InDelta(r, 30*ms+ms/2, got[0].at, float64(ms/2))
		assert.InDelta(r, 40*ms-ms/2, got[199].at, float64(ms/2))
		assert.False(r, inOrder(got))
	})
}

func TestDatagramsMeetTheirChances(t *testing.T) {
	const count = 1000
	for name, tc := range map[string]struct {
		cond          transport.Conditions
		arrive, early float64
	}{
		"Loss":      {transport.Conditions{Loss: 0.25}, 750, 750},
		"Duplicate": {transport.Conditions{Duplicate: 0.25}, 1250, 1250},
		"Reorder":   {transport.Conditions{Reorder: 0.25}, 1000, 750},
	} {
		t.Run(name, func(t *testing.T) {
			eachDirection(t, tc.cond, 1, func(r *oneWay) {
				r.send(r.from.SendDatagram, count, 4, 0)
				got := r.collect()
				assert.InDelta(r, tc.arrive, len(got), 50)
				assert.Equal(r, tc.cond.Reorder == 0, inOrder(got))
				assert.InDelta(r, tc.early, len(slices.DeleteFunc(got, func(a arrival) bool { return a.at > 0 })), 50)
			})
		})
	}
}

func TestLossDelaysTheStreamWithoutGaps(t *testing.T) {
	cond := transport.Conditions{Latency: 20 * ms, Loss: 0.25, Duplicate: 0.5, Reorder: 0.5}
	eachDirection(t, cond, 1, func(r *oneWay) {
		r.send(r.from.Send, 400, 4, time.Second)
		got := r.collect()
		require.Len(r, got, 400)
		late := 0
		for i, a := range got {
			require.Equal(r, i, a.n)
			if delay := a.at - time.Duration(i)*time.Second; delay != cond.Latency {
				require.Greater(r, delay, 3*cond.Latency, "a retransmission takes a round trip")
				late++
			}
		}
		assert.InDelta(r, 100, late, 30)
	})
}

func TestBandwidthPacesTheStreamBehindDatagrams(t *testing.T) {
	eachDirection(t, transport.Conditions{Bandwidth: 10_000}, 1, func(r *oneWay) {
		r.send(r.from.Send, 2, 10_000, 0)
		r.send(r.from.SendDatagram, 10, 1000, 0) // the queue holds three
		assert.Equal(r, []arrival{
			{2, true, 100 * ms}, {3, true, 200 * ms}, {4, true, 300 * ms},
			{0, false, 1000 * ms}, {1, false, 2000 * ms},
		}, r.collect())
	})
}

func TestConditionsChangeWhileRunning(t *testing.T) {
	eachDirection(t, transport.Conditions{}, 1, func(r *oneWay) {
		r.send(r.from.Send, 1, 4, 0)
		require.NoError(r, r.link.Set(transport.Conditions{Latency: 50 * ms}))
		r.send(r.from.Send, 1, 4, 10*ms)
		require.NoError(r, r.link.Set(transport.Conditions{}))
		r.send(r.from.Send, 1, 4, 90*ms) // must not overtake
		r.send(r.from.Send, 1, 4, 0)
		assert.Equal(r, []arrival{{0, false, 0}, {1, false, 50 * ms}, {2, false, 50 * ms}, {3, false, 100 * ms}}, r.collect())
	})
}

func TestStreamOutlastsABlackout(t *testing.T) {
	eachDirection(t, transport.Conditions{Loss: 1}, 1, func(r *oneWay) {
		r.send(r.from.Send, 3, 4, 0)
		r.send(r.from.SendDatagram, 3, 4, 0)
		require.Empty(r, r.collect())

		require.NoError(r, r.link.Set(transport.Conditions{}))
		got := r.collect()
		require.Len(r, got, 3)
		assert.True(r, inOrder(got))
		assert.Less(r, got[2].at, time.Minute+100*ms)
	})
}

func TestCloseGivesUpDuringABlackout(t *testing.T) {
	eachDirection(t, transport.Conditions{Loss: 1}, 1, func(r *oneWay) {
		r.send(r.from.Send, 1, 4, 0)
		start := time.Now()
		require.NoError(r, r.link.Close(0, ""))
		require.NoError(r, transport.Linger(r.Context(), r.link))
		assert.Equal(r, transport.FlushTimeout, time.Since(start))
	})
}

func TestSeedDecidesTheTrace(t *testing.T) {
	cond := transport.Conditions{Latency: 20 * ms, Jitter: 30 * ms, Loss: 0.2, Duplicate: 0.1, Reorder: 0.1}
	trace := func(seed uint64) (all []arrival) {
		eachDirection(t, cond, seed, func(r *oneWay) {
			for range 50 {
				r.send(r.from.Send, 1, 3000, 0)
				r.send(r.from.SendDatagram, 2, 4, 5*ms)
			}
			all = append(all, r.collect()...)
		})
		return all
	}
	first := trace(1)
	assert.Equal(t, first, trace(1))
	assert.NotEqual(t, first, trace(2))
}

func TestConditionsOutOfRangeAreNamed(t *testing.T) {
	c, _ := transport.Pipe()
	for field, cond := range map[string]transport.Conditions{
		"Latency": {Latency: -1}, "Jitter": {Jitter: math.MaxInt64}, "Loss": {Loss: 25},
		"Duplicate": {Duplicate: -0.1}, "Reorder": {Reorder: math.NaN()}, "Bandwidth": {Bandwidth: -1},
	} {
		_, err := transport.Condition(c, cond, 1)
		assert.ErrorContains(t, err, field)
	}
}

func roundTrip(tb testing.TB, from, to transport.Conn) func() {
	msg, ctx := make([]byte, 100), tb.Context()
	return func() {
		if err := from.Send(msg); err != nil {
			tb.Fatal(err)
		}
		if _, err := to.Receive(ctx); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestZeroConditionsAllocateNothing(t *testing.T) {
	near, far := transport.Pipe()
	bare := testing.AllocsPerRun(100, roundTrip(t, near, far))
	link, err := transport.Condition(near, transport.Conditions{}, 1)
	require.NoError(t, err)
	assert.InDelta(t, bare, testing.AllocsPerRun(100, roundTrip(t, link, far)), 0)
	assert.InDelta(t, bare, testing.AllocsPerRun(100, roundTrip(t, far, link)), 0)
}

func BenchmarkPipe(b *testing.B) {
	near, far := transport.Pipe()
	link, err := transport.Condition(near, transport.Conditions{}, 1)
	require.NoError(b, err)
	for name, step := range map[string]func(){
		"Bare": roundTrip(b, near, far), "ZeroConditionsOut": roundTrip(b, link, far), "ZeroConditionsIn": roundTrip(b, far, link),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
		})
	}
}

// A batcher holds what it is sent until it is flushed.
type batcher struct {
	transport.Conn
	mu   sync.Mutex
	held [][]byte
}

func (b *batcher) Send(msg []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held = append(b.held, msg)
	return nil
}

func (b *batcher) Flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, msg := range b.held {
		_ = b.Conn.Send(msg) // a failure shows as a missing message
	}
	b.held = nil
}

func TestConditionerPassesFlushOn(t *testing.T) {
	for _, latency := range []time.Duration{0, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			near, far := transport.Pipe()
			link, err := transport.Condition(&batcher{Conn: near}, transport.Conditions{Latency: latency}, 1)
			require.NoError(t, err)
			start := time.Now()
			require.NoError(t, link.Send([]byte("tick")))
			transport.Flush(link)
			_, err = far.Receive(t.Context())
			require.NoError(t, err)
			require.Equal(t, latency, time.Since(start))
			require.NoError(t, link.Close(0, ""))
			require.NoError(t, transport.Linger(t.Context(), link))
		})
	}
}
