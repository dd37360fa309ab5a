package client_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

func TestATruncatedOrPaddedBufferChangesNothing(t *testing.T) {
	rec := record(t)
	c, w := rec.start(t, true)
	for _, buf := range append([][]byte{rec.next, rec.full}, rec.datagrams...) {
		for n := range buf {
			require.True(t, offer(t, c, w, c.Apply, buf[:n]), "cut to %d bytes", n)
		}
		require.True(t, offer(t, c, w, c.Apply, append(bytes.Clone(buf), 0)))
	}
	require.NoError(t, c.Apply(rec.next))
}

func TestABufferOfTheWrongKindChangesNothing(t *testing.T) {
	rec := record(t)
	c, w := rec.start(t, false)
	right := [][]byte{rec.full, rec.next, rec.datagrams[0]}
	for i, apply := range []func([]byte) error{c.ApplyFull, c.ApplyUpdates, c.ApplyUnreliable} {
		for j, buf := range right {
			require.True(t, i == j || offer(t, c, w, apply, buf), "call %d took buffer %d", i, j)
		}
	}
	fresh := client.New(ecs.NewWorld(), rec.schema, client.Config{})
	require.ErrorIs(t, fresh.ApplyFull(rec.first), client.ErrBadBuffer, "a first update is of the update kind")
	require.NoError(t, fresh.ApplyUpdates(rec.first))
}

func TestARepeatedOrOutOfSequenceFrameChangesNothing(t *testing.T) {
	rec := record(t)
	c, w := rec.start(t, false)
	require.True(t, offer(t, c, w, c.Apply, rec.later))
	require.True(t, offer(t, c, w, c.Apply, rec.first))
	for _, buf := range [][]byte{rec.next, rec.later, rec.full} {
		require.NoError(t, c.Apply(buf))
		require.True(t, offer(t, c, w, c.Apply, buf))
	}
	fresh := client.New(ecs.NewWorld(), rec.schema, client.Config{})
	require.ErrorContains(t, fresh.Apply(rec.next), "full state")
}

func TestAValueThatFailsToDecodeCostsOnlyItself(t *testing.T) {
	errOdd := errors.New("odd")
	even := serdes.Preprocess(func(v int32) (int32, error) { return v, nil }, func(v int32) (int32, error) {
		if v%2 != 0 {
			return 0, errOdd
		}
		return v, nil
	})
	r := inmemory.New(t, schema.Share(x, schema.Reliable, schema.Preprocessor(even)))
	a, e, f := r.Join(), r.Spawn(nil), r.Spawn(nil)
	x.Set(r.World, e, 1)
	x.Set(r.World, f, 2)
	r.Collect()
	err := a.Apply(a.Frame)
	require.ErrorIs(t, err, client.ErrBadValue)
	require.ErrorIs(t, err, errOdd)
	require.NotErrorIs(t, err, client.ErrBadBuffer)
	require.False(t, inmemory.Holds(a, e, x))
	require.EqualValues(t, 2, inmemory.Get(a, f, x))
	x.Set(r.World, e, 4)
	r.Tick()
	require.EqualValues(t, 4, inmemory.Get(a, e, x))
}

func TestMemoryFollowsTheBytesAndNotTheNumbersInThem(t *testing.T) {
	rec := record(t)
	const kind, epoch, seq, tick, spawn = 1, 0, 100, 0, 1
	huge := binary.AppendUvarint(nil, math.MaxUint32)
	c, w := rec.start(t, false)
	require.True(t, offer(t, c, w, c.Apply, slices.Concat([]byte{kind, epoch, seq, tick, spawn}, huge, []byte{1, 1, 0})))
	require.False(t, offer(t, c, w, c.Apply, slices.Concat([]byte{kind, epoch, seq, tick, spawn, 1}, huge, huge, []byte{0})))
	require.Equal(t, 1, w.Len())
}

func TestDatagramsThatWaitForTheStreamCostBoundedMemory(t *testing.T) {
	rec := record(t)
	c := client.New(ecs.NewWorld(), rec.schema, client.Config{})
	var err error
	flood := func() {
		for range 5000 {
			err = errors.Join(err, c.ApplyUnreliable(rec.datagrams[len(rec.datagrams)-1]))
		}
	}
	flood()
	require.Less(t, inmemory.Allocated(flood), uint64(16<<10))
	require.NoError(t, err)
}
