package facet_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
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
