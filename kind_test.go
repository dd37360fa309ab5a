package facet_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
)

func TestSpawningAKindOnAClientIsReported(t *testing.T) {
	inLab(t, func(l *lab) {
		srv, ann := l.serve(facet.Config{}), l.join("ann")
		tank.Spawn(ann.Net, nil)
		err := ann.takeError()
		require.ErrorIs(l, err, facet.ErrMisuse)
		require.ErrorContains(l, err, "tank")
		l.settle()
		require.Zero(l, srv.World().Len()+ann.View().Len())
	})
}

func TestASchemaRefusesAKindWhoseComponentItLacks(t *testing.T) {
	namesake := ecs.NewComponent[int32]("loose")
	_, err := schema.New(tank.Entry(), schema.Share(score), schema.Share(namesake))
	require.ErrorIs(t, err, schema.ErrNotShared)
	require.ErrorContains(t, err, `kind "tank" has "place"`)
	require.ErrorContains(t, err, `kind "tank" has "loose"`)
	require.NotContains(t, err.Error(), "score")
}
