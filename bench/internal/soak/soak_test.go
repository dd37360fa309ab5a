package soak

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
)

func TestAShortRunFindsNothingWrong(t *testing.T) {
	got, err := Run(t.Context(), Spec{Clients: 8, Length: time.Second, RoundTrip: 2 * time.Millisecond})
	require.NoError(t, err)
	assert.Zero(t, got.Desyncs)
	assert.Zero(t, got.LostOrRepeated)
	assert.Zero(t, got.LeakedGoroutines)
	assert.GreaterOrEqual(t, got.Joins, 8)
	assert.Len(t, got.Heap, heapSamples)
}

func TestAWrongValueOrDeltaIsIncoherent(t *testing.T) {
	w := ecs.NewWorld()
	e := w.Spawn()
	ledger.Set(w, w.Spawn(), 7)
	value.Set(w, e, 7)
	place.Set(w, e, spotAt(3))
	require.True(t, coherent(w))
	value.Set(w, e, 8)
	assert.False(t, coherent(w))
	value.Set(w, e, 7)
	place.Mut(w, e).Y++
	assert.False(t, coherent(w))
}

func TestOnlyABrokenLinkExcusesAGap(t *testing.T) {
	var end tally
	var got Result
	end.receive(3, &got)
	assert.Equal(t, 2, got.LostOrRepeated)
	end.broken = true
	end.receive(3, &got)
	end.receive(9, &got)
	assert.Equal(t, 3, got.LostOrRepeated, "the repeat counts, and the gap does not")
	assert.Equal(t, 1, end.missing(&tally{sent: 10}))
}
