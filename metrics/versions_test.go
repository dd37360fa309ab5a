package metrics_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/facet/facet"
	"github.com/facet/facet/facettest"
	"github.com/facet/facet/metrics"
)

func TestPlayersAreCountedByVersionInABoundedNumberOfSeries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, game := metrics.New(), facettest.New(t, nil, facet.Config{Version: 7, TickRate: 10})
		c.Watch(game.Server)
		game.Join("ann")
		game.Join("bob")
		old := game.JoinFrom(facettest.Release{Version: 6}, "cy")
		game.Advance(2 * time.Second)
		assert.Subset(t, scrape(t, c), map[string]float64{"facet_version_players 7": 2, "facet_version_players 6": 1})

		old.Close()
		for version := range uint32(40) {
			game.JoinFrom(facettest.Release{Version: 100 + version}, "stranger")
		}
		game.Advance(2 * time.Second)
		series, players := 0, 0.0
		for name, value := range scrape(t, c) {
			if strings.HasPrefix(name, "facet_version_players") {
				series++
				players += value
			}
		}
		assert.Equal(t, 32, series, "31 versions that have players, and the others")
		assert.Equal(t, 42.0, players)
	})
}
