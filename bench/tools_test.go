package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/dev/bench/workload"
)

func TestAGameOnANetKeepsItsFirstPlayerInStep(t *testing.T) {
	g, err := newNetGame(t.Context(), workload.Spec{Entities: 100, Players: 3, Moves: 10})
	require.NoError(t, err)
	defer g.close()
	for range 5 {
		g.tick()
	}
	require.NoError(t, g.Err())
	assert.Equal(t, workload.Sum(g.World), workload.Sum(g.first.View()))
}
