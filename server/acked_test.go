package server_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/server"
)

func TestAnAckedValueIsSentUntilAcknowledgedAndThenNever(t *testing.T) {
	r := inmemory.New(t, shared(schema.Acked, x)...)
	a, e := r.Join(), spawn(r, x, 1)
	r.Tick()
	x.Set(r.World, e, 2)
	for range 5 {
		r.Collect() // lost
		require.Len(t, a.Datagrams, 1)
		require.Empty(t, a.Frame)
	}
	r.Tick()
	require.EqualValues(t, 2, inmemory.Get(a, e, x))
	for range 100 {
		r.Collect()
		require.Empty(t, a.Bytes())
		require.Empty(t, a.Upstream())
	}
}

func TestAValueThatReturnsToItsBaselineIsStillSent(t *testing.T) {
	r := inmemory.New(t, ackedPosition)
	a, e := r.Join(), spawn(r, position, inmemory.Vec{})
	r.Tick()
	position.Set(r.World, e, inmemory.Vec{X: 1})
	r.Tick()
	position.Set(r.World, e, inmemory.Vec{X: 2})
	r.Collect()
	a.Receive(a.Datagrams...)
	require.NotEmpty(t, a.Upstream()) // lost
	position.Set(r.World, e, inmemory.Vec{X: 1})
	r.Tick()
	require.Equal(t, inmemory.Vec{X: 1}, inmemory.Get(a, e, position))
}

// badLink loses, repeats and reorders buffers.
type badLink struct {
	*rand.Rand
	loss float64
	held [][]byte
}

func (l *badLink) carry(bufs [][]byte) (arrived [][]byte) {
	for _, buf := range bufs {
		for range 1 + l.IntN(2) {
			if l.Float64() >= l.loss {
				l.held = append(l.held, buf)
			}
		}
	}
	l.Shuffle(len(l.held), func(i, j int) { l.held[i], l.held[j] = l.held[j], l.held[i] })
	n := (len(l.held) + 1) / 2
	arrived = slices.Clone(l.held[:n])
	l.held = l.held[n:]
	return arrived
}

func TestAckedDeltasConvergeUnderHeavyLoss(t *testing.T) {
	for seed, loss := range []float64{0.25, 0.6, 0.9} {
		r := inmemory.Configured(t, server.Config{MaxDatagram: 200}, schema.Share(x, schema.Acked, schema.Delta, schema.Serdes(serdes.Varint[int32]())))
		a := r.Join()
		es := crowd(r, x, 100)
		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		r.Tick()
		down := badLink{Rand: rng, loss: loss}
		up := badLink{Rand: rng, loss: loss}
		// Values only grow. A delta on the wrong base would give one that was never written.
		last, wrote := map[ecs.Entity]int32{}, map[[2]int64]bool{}
		client.OnChanged(a.Client, x, func(e ecs.Entity, v int32) {
			ref, _ := a.GetServerEntity(e)
			require.True(t, wrote[[2]int64{int64(ref), int64(v)}] || v == 0, "a value that the server never had")
			require.GreaterOrEqual(t, v, last[e])
			last[e] = v
		})
		for tick := range 3000 {
			for i := 0; tick < 200 && i < 20; i++ {
				e := es[rng.IntN(len(es))]
				v := x.Mut(r.World, e)
				*v += 1 + rng.Int32N(50)
				wrote[[2]int64{int64(r.Ref(e)), int64(*v)}] = true
			}
			r.Collect()
			require.Empty(t, a.Frame, "it never falls back on the stream")
			a.Receive(down.carry(a.Datagrams)...)
			for _, ack := range up.carry(a.Upstream()) {
				r.Must(r.ApplyUpstream(a.ID, ack))
			}
		}
		requireExact(t, r, a, x, es)
		for range 20 {
			r.Collect()
			require.Empty(t, a.Bytes())
		}
	}
}

func TestAckedValuesKeepArrivingWhileTheStreamIsStalled(t *testing.T) {
	r := inmemory.New(t, ackedPosition)
	a, e := r.Join(), spawn(r, position, inmemory.Vec{})
	r.Tick()
	r.Spawn(nil)
	for tick := range 400 { // far beyond the patience for a player that acknowledges nothing
		position.Set(r.World, e, inmemory.Vec{X: float64(tick)})
		r.Collect()
		a.Receive(a.Datagrams...)
		a.Acknowledge()
		require.InDelta(t, tick, inmemory.Get(a, e, position).X, 0.005)
	}
}

func TestDeltasAreSmallAndNeverAccumulateError(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		sent := func(options ...schema.Option) (total int) {
			r := inmemory.Configured(t, server.Config{}, schema.Share(position, append(options, mode, quantized)...))
			a, es := r.Join(), crowd(r, position, 20)
			for tick := range 500 {
				want := inmemory.Vec{X: 1e6 + 0.0137*float64(tick), Y: -1e6}
				setAll(r, position, es, want)
				r.Tick()
				total += len(a.Bytes())
				require.InDelta(t, want.X, inmemory.Get(a, es[0], position).X, 0.00501)
				require.InDelta(t, want.Y, inmemory.Get(a, es[0], position).Y, 0.00501)
				position.Set(a.World, a.Copy(es[0]), inmemory.Vec{}) // a local write is no base
			}
			return total
		}
		require.Less(t, sent(schema.Delta), sent()/2)
	}, schema.Reliable, schema.Acked)
}

func TestADeltaStreamRecoversFromAFailedValueAndAdmitsJoiners(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, schema.Share(position, mode, schema.Delta, quantized))
		a, e := r.Join(), spawn(r, position, inmemory.Vec{X: 1})
		r.Tick()
		position.Set(r.World, e, inmemory.Vec{X: math.NaN()})
		r.Tick()
		require.ErrorContains(t, r.Reported(server.ErrBadValue), "X")
		require.Equal(t, inmemory.Vec{X: 1}, inmemory.Get(a, e, position))
		position.Set(r.World, e, inmemory.Vec{X: 2})
		b := r.Join()
		b.Receive(r.Full(b))
		position.Set(r.World, e, inmemory.Vec{X: 3})
		r.Tick()
		requireExact(t, r, a, position, []ecs.Entity{e})
		requireExact(t, r, b, position, []ecs.Entity{e})
	}, schema.Reliable, schema.Acked)
}

func TestDeltaDoesNothingWhileAValueIsUnreliable(t *testing.T) {
	r := inmemory.New(t, ackedPosition)
	a, e := r.Join(), spawn(r, position, inmemory.Vec{})
	r.Must(r.SetUnreliable(e, position, nil))
	r.Tick()
	for tick := range 5 {
		position.Set(r.World, e, inmemory.Vec{X: float64(tick)})
		r.Collect()
	}
	a.Receive(a.Datagrams...)
	require.Equal(t, inmemory.Vec{X: 4}, inmemory.Get(a, e, position))
	require.Empty(t, a.Upstream())
}

func TestAnAcknowledgementOfWhatIsGoneStillCountsForTheRest(t *testing.T) {
	r := inmemory.New(t, shared(schema.Acked, x)...)
	a, es := r.Join(), crowd(r, x, 2)
	r.Tick()
	setAll(r, x, es, 1)
	r.Collect()
	a.Receive(a.Datagrams...)
	ack := a.Upstream()[0]
	r.World.Delete(es[0])
	r.Must(r.ApplyUpstream(a.ID, ack))
	r.Tick()
	require.Empty(t, a.Datagrams)

	x.Set(r.World, es[1], 2)
	r.Collect() // lost
	r.Must(r.ApplyUpstream(a.ID, ack))
	r.Tick()
	require.EqualValues(t, 2, inmemory.Get(a, es[1], x), "a repeat does not cover a later write")

	r.RemovePlayer(a.ID)
	require.ErrorIs(t, r.ApplyUpstream(a.ID, ack), filter.ErrUnknownPlayer)
	require.ErrorIs(t, r.ApplyUpstream(r.Join().ID, ack), server.ErrBadBuffer)
}

func TestABadAcknowledgementChangesNothing(t *testing.T) {
	r, a, b, _ := inFlight(t)
	good := a.Upstream()[0]
	neverSent := slices.Concat([]byte{good[0], good[1] + 1}, good[2:], []byte{0xff, 0x7f, 0})
	bad := [][]byte{neverSent, append(bytes.Clone(good), 0), a.Datagrams[0]}
	for n := range good {
		bad = append(bad, good[:n])
	}
	for _, buf := range bad {
		require.ErrorIs(t, r.ApplyUpstream(a.ID, buf), server.ErrBadBuffer, "% x", buf)
	}
	r.Collect()
	require.Equal(t, b.Bytes(), a.Bytes())
}

func TestAPlayerWhoNeverAcknowledgesCostsLittleAndCanRecover(t *testing.T) {
	r := inmemory.Configured(t, server.Config{}, ackedPosition)
	a, es := r.Join(), crowd(r, position, 2)
	r.Tick()
	play := func(ticks int) (sent int) {
		for tick := range ticks {
			setAll(r, position, es, inmemory.Vec{X: float64(tick % 50)})
			for _, buf := range r.CollectUnreliable() {
				sent += len(buf)
			}
		}
		return sent
	}
	whole := play(1)
	play(17_000) // until every bounded record is full
	var sent int
	require.Less(t, inmemory.Allocated(func() { sent = play(9000) }), uint64(32<<10))
	require.Less(t, sent, 9000*whole/4)
	for range 20 {
		r.Tick()
	}
	requireExact(t, r, a, position, es)
}

func TestAnAckedChangeReachesAPlayerWhoJoinsTheValuesNewFilterBeforeTheStreamSpeaks(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Acked))
	a, e := r.Join(), spawn(r, x, 1)
	r.Tick()
	viewers := r.Filter()
	x.Set(r.World, e, 2)
	r.Must(r.SetAcked(e, x, viewers))
	for range r.CollectUnreliable() {
		require.Fail(t, "the filter has nobody")
	}
	viewers.Add(a.ID)
	for _, datagram := range r.CollectUnreliable() {
		a.Receive(datagram)
	}
	require.EqualValues(t, 2, inmemory.Get(a, e, x))
}
