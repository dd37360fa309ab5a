package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/bench/internal/tracks"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
)

func TestOneCliffRunsAlone(t *testing.T) {
	figures, _ := runJSON(t, "-rounds", "1", "-workload", "deep_graph_10x", "cliffs")
	assert.Len(t, figures, 1)
	assert.Contains(t, figures, "deep_graph_10x")
}

func TestAcknowledgedMotionCostsMoreAndThenNothing(t *testing.T) {
	recording, err := tracks.ReadFile("testdata/walk.csv")
	require.NoError(t, err)
	reliable, _, err := meter(recording, schema.Reliable, schema.Delta)
	require.NoError(t, err)
	acked, atRest, err := meter(recording, schema.Acked, schema.Delta)
	require.NoError(t, err)
	assert.Greater(t, acked, reliable)
	assert.Zero(t, atRest)
}

func TestAPositionBeyondTheToleranceFailsTheCheck(t *testing.T) {
	w := ecs.NewWorld()
	e := w.Spawn()
	spot.Set(w, e, [2]float64{1, 2})
	require.NoError(t, nearSpot(w, e, tracks.Point{X: 1.005, Y: 1.995}))
	assert.ErrorContains(t, nearSpot(w, e, tracks.Point{X: 1, Y: 2.0051}), "over 0.005")
}
