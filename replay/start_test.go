package replay_test

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/replay"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// BenchmarkStartingToRecord reports the longest tick in the two seconds after a recording starts, as
// the median of its runs. The world has 500,000 entities, of which 1,000 move in each tick.
func BenchmarkStartingToRecord(b *testing.B) {
	player := func(path string, n *facet.Net) (*replay.Recorder, error) {
		return replay.RecordPlayer(path, n, n.Players()[0].ID())
	}
	b.Run("world", func(b *testing.B) { benchmarkStart(b, int32(100), replay.RecordWorld) })
	b.Run("world with strings", func(b *testing.B) { benchmarkStart(b, soldier{1, "hold"}, replay.RecordWorld) })
	b.Run("world with slices", func(b *testing.B) { benchmarkStart(b, []int32{1, 2, 3}, replay.RecordWorld) })
	b.Run("player", func(b *testing.B) { benchmarkStart(b, int32(100), player) })
}

// benchmarkStart gives each entity a position and this value.
func benchmarkStart[T any](b *testing.B, value T, start func(path string, n *facet.Net) (*replay.Recorder, error)) {
	const entities, moves, ticks = 500_000, 1000, 40
	position := ecs.NewComponent[[3]float32]("position")
	other := ecs.NewComponent[T]("other")
	n, drain := serveOnePlayer(b, schema.Must(schema.Share(position, schema.Reliable), schema.Share(other, schema.Reliable)))
	w, all := n.World(), make([]ecs.Entity, entities)
	for i := range all {
		all[i] = w.Spawn()
		position.Set(w, all[i], [3]float32{float32(i)})
		other.Set(w, all[i], value)
		require.NoError(b, n.Server().SetNetworked(all[i], nil))
	}
	n.OnTick(func(time.Duration) {
		for _, e := range all[:moves] {
			position.Mut(w, e)[1]++
		}
	})
	require.NoError(b, n.Update(sendEvery))
	drain()

	var runs []time.Duration
	for b.Loop() {
		runtime.GC()
		began, longest := time.Now(), time.Duration(0)
		recorder, err := start(filepath.Join(b.TempDir(), "recording"), n)
		require.NoError(b, err)
		for range ticks {
			require.NoError(b, n.Update(sendEvery))
			longest = max(longest, time.Since(began))
			drain()
			time.Sleep(sendEvery)
			began = time.Now()
		}
		require.NoError(b, recorder.Close())
		require.NoError(b, n.Update(sendEvery))
		runs = append(runs, longest)
	}
	slices.Sort(runs)
	b.ReportMetric(runs[len(runs)/2].Seconds()*1e3, "longest-tick-ms")
	b.ReportMetric(0, "ns/op")
}

// serveOnePlayer returns a server, and a function that empties its player's link and applies nothing.
func serveOnePlayer(b *testing.B, s *schema.Schema) (n *facet.Net, drain func()) {
	ln := transport.NewLoopback(transport.Limits{})
	cfg := facet.Config{TickRate: 20, IdleTimeout: time.Hour}
	n, err := facet.Serve(s, cfg, ln)
	require.NoError(b, err)
	n.OnError(func(err error) { b.Error(err) })
	client, err := facet.New(s, cfg)
	require.NoError(b, err)
	b.Cleanup(n.Close)
	b.Cleanup(client.Close)
	link, err := ln.Dial(b.Context(), "", "")
	require.NoError(b, err)
	require.NoError(b, client.BeginConnect(func(context.Context, string, string) (transport.Conn, error) { return link, nil }, facet.Join{}))
	for client.Status() != facet.Online {
		time.Sleep(time.Millisecond)
		require.NoError(b, errors.Join(n.Update(sendEvery), client.Update(0)))
	}
	polling, cancel := context.WithCancel(b.Context())
	cancel()
	return n, func() {
		for err := error(nil); err == nil; {
			_, err = link.Receive(polling)
		}
	}
}
