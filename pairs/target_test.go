package pairs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/pairs"
)

func TestTargetFollowsAnExclusiveRelation(t *testing.T) {
	w := ecs.NewWorld()
	child := w.Spawn()
	_, ok := pairs.ChildOf.Target(w, child)
	require.False(t, ok)
	for range 2 {
		parent := w.Spawn()
		pairs.ChildOf.Add(w, child, parent)
		got, ok := pairs.ChildOf.Target(w, child)
		require.True(t, ok)
		require.Equal(t, parent, got)
	}
}
