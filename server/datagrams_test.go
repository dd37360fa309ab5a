package server_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

func TestAnUnreliableValueGoesOutAtEveryCollect(t *testing.T) {
	r := inmemory.New(t, shared(schema.Unreliable, x)...)
	a, e := r.Join(), spawn(r, x, 1)
	r.Tick()
	x.Set(r.World, e, 2)
	r.Collect() // lost
	require.Empty(t, a.Frame)
	r.Tick()
	require.EqualValues(t, 2, inmemory.Get(a, e, x))
}

// racing runs a test with a player who holds an entity whose x is 1 and travels in datagrams.
func racing(t *testing.T, test func(*testing.T, *inmemory.Game, *inmemory.Player, ecs.Entity)) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, x)...)
		a, e := r.Join(), spawn(r, x, 1)
		r.Tick()
		test(t, r, a, e)
	}, schema.Unreliable, schema.Acked)
}

func TestADatagramThatOvertakesTheStreamMakesNoPhantom(t *testing.T) {
	racing(t, func(t *testing.T, r *inmemory.Game, a *inmemory.Player, e ecs.Entity) {
		f, joiner := spawn(r, x, 1), r.Join()
		r.Collect()
		delayed, first := a.Frame, joiner.Frame
		setAll(r, x, []ecs.Entity{e, f}, 2)
		r.Collect()
		a.Receive(a.Datagrams...)
		joiner.Receive(joiner.Datagrams...)
		require.Equal(t, 1, a.World.Len())
		require.Zero(t, joiner.World.Len())
		require.EqualValues(t, 2, inmemory.Get(a, e, x), "a stalled stream holds nothing up")
		require.False(t, slices.ContainsFunc(a.Upstream(), inmemory.Acknowledges), "it has not applied all of the datagram")

		a.Receive(delayed)
		joiner.Receive(first)
		require.EqualValues(t, 2, inmemory.Get(a, f, x))
		require.EqualValues(t, 2, inmemory.Get(joiner, f, x))
	})
}

func TestReorderedAndRepeatedDatagramsNeverGoBackInTime(t *testing.T) {
	racing(t, func(t *testing.T, r *inmemory.Game, a *inmemory.Player, e ecs.Entity) {
		var sent [][]byte
		for _, tick := range []int32{10, 11} {
			r.SetTick(uint64(tick))
			x.Set(r.World, e, tick)
			r.Collect()
			sent = append(sent, a.Datagrams...)
		}
		changes := 0
		client.OnChanged(a.Client, x, func(ecs.Entity, int32) { changes++ })
		a.Receive(sent[1], sent[0], sent[1])
		require.EqualValues(t, 11, inmemory.Get(a, e, x))
		require.EqualValues(t, 11, a.Tick())
		require.Equal(t, 1, changes)
	})
}

func TestALateDatagramRevivesNothingAndLandsOnNoStranger(t *testing.T) {
	racing(t, func(t *testing.T, r *inmemory.Game, a *inmemory.Player, e ecs.Entity) {
		x.Set(r.World, e, 2)
		r.Collect()
		late := a.Datagrams
		x.Remove(r.World, e)
		r.Tick()
		a.Receive(late...)
		require.False(t, inmemory.Holds(a, e, x))

		r.World.Delete(e)
		f := spawn(r, x, 3)
		r.Tick()
		a.Receive(late...)
		require.EqualValues(t, 3, inmemory.Get(a, f, x))
	})
}

func TestAnEarlyDatagramLandsOnNoEarlierHolderOfItsIndex(t *testing.T) {
	racing(t, func(t *testing.T, r *inmemory.Game, a *inmemory.Player, e ecs.Entity) {
		r.World.Delete(e)
		f := spawn(r, x, 2)
		r.Collect()
		x.Set(r.World, f, 3)
		r.Collect()
		a.Receive(a.Datagrams...)
		require.EqualValues(t, 1, inmemory.Get(a, e, x))
	})
}

func TestAnOlderValueOnTheStreamLosesToANewerDatagram(t *testing.T) {
	racing(t, func(t *testing.T, r *inmemory.Game, a *inmemory.Player, e ecs.Entity) {
		full := r.Full(a)
		x.Set(r.World, e, 2)
		r.Collect()
		a.Receive(a.Datagrams...)
		a.Receive(full, a.Frame)
		require.EqualValues(t, 2, inmemory.Get(a, e, x))
	})
}

func TestEachDatagramStandsAloneAndKeepsAnEntityTogether(t *testing.T) {
	for limit, want := range map[int]int{0: 1100, 64: 64, 300: 300} {
		r := inmemory.Configured(t, server.Config{MaxDatagram: limit}, shared(schema.Unreliable, x, y)...)
		a, es := r.Join(), crowd(r, x, 300)
		for _, e := range es {
			r.Must(r.SetUnreliable(e, y, a.ID)) // in another audience than x
		}
		setAll(r, y, es, 0)
		r.Tick()
		setAll(r, x, es, 1)
		setAll(r, y, es, 1)
		r.Collect()
		require.Greater(t, len(a.Datagrams), 1)
		for _, buf := range slices.Backward(a.Datagrams) {
			require.LessOrEqual(t, len(buf), want)
			a.Receive(buf)
			require.Equal(t, maps.Collect(x.All(a.World)), maps.Collect(y.All(a.World)))
		}
		requireExact(t, r, a, x, es)
	}
}

func TestAValueOfAnySizeArrivesAndOneTooLargeIsReportedOnce(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode schema.Mode) {
		r := inmemory.New(t, shared(mode, text, x)...)
		a := r.Join()
		e := spawn(r, text, "")
		other := spawn(r, x, 0)
		for size := 1000; size <= 2500; size += 1 + size/1120*460 {
			text.Set(r.World, e, strings.Repeat("a", size))
			x.Set(r.World, other, int32(size))
			r.Tick()
			require.Len(t, inmemory.Get(a, e, text), size)
			require.EqualValues(t, size, inmemory.Get(a, other, x))
			for _, buf := range a.Datagrams {
				require.LessOrEqual(t, len(buf), 1100)
			}
		}
		require.ErrorContains(t, r.Reported(server.ErrTooLarge), "text")
		r.Tick()
		require.Empty(t, a.Frame, "it travels only when it changes")
	}, schema.Unreliable, schema.Acked)
}

func TestCollectUnreliableTakesNothingFromTheStream(t *testing.T) {
	r := inmemory.New(t, schema.Share(x, schema.Unreliable), schema.Share(y, schema.Reliable))
	a := r.Join()
	r.Tick()
	e := spawn(r, x, 1)
	y.Set(r.World, e, 2)
	require.Empty(t, maps.Collect(r.CollectUnreliable()), "the player has not been told of it")
	r.Tick()
	require.EqualValues(t, 2, inmemory.Get(a, e, y))
}
