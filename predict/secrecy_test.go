package predict_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
)

func TestATeleportIsNotToldToAViewerFromWhomThePositionIsHidden(t *testing.T) {
	place := ecs.NewComponent[[2]float32]("place")
	sent := func(to filter.Input, teleport bool) uint64 {
		game, err := facet.New(schema.Must(schema.Share(place, schema.Reliable, schema.To(to))), facet.Config{})
		require.NoError(t, err)
		defer game.Close()
		_, err = predict.Smooth(game, place)
		require.NoError(t, err)
		e := game.World().Spawn()
		place.Add(game.World(), e)
		require.NoError(t, game.Server().SetNetworked(e, nil))
		require.NoError(t, game.Update(time.Second/10))
		before := game.Stats().BytesSent
		if teleport {
			predict.Teleport(game, e)
		}
		require.NoError(t, game.Update(time.Second/10))
		return game.Stats().BytesSent - before
	}
	synctest.Test(t, func(t *testing.T) {
		require.Greater(t, sent(filter.All, true), sent(filter.All, false))
		require.Equal(t, sent(filter.Owner, true), sent(filter.Owner, false))
	})
}
