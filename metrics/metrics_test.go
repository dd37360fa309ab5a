package metrics_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/metrics"
	"github.com/facet/facet/transport"
)

// scrape returns each series by its name and its label's value. A histogram gives its count.
func scrape(t *testing.T, c *metrics.Collector) map[string]float64 {
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(c))
	families, err := registry.Gather()
	require.NoError(t, err)
	series := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			name := family.GetName()
			for _, label := range m.GetLabel() {
				name += " " + label.GetValue()
			}
			series[name] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return series
}

func newGame(t *testing.T, cfg facet.Config) *facet.Net {
	n, err := facet.New(nil, cfg)
	require.NoError(t, err)
	return n
}

func TestTheNamesFollowPrometheusConventions(t *testing.T) {
	problems, err := testutil.CollectAndLint(metrics.New())
	require.NoError(t, err)
	assert.Empty(t, problems)
}

func TestAGameCountsOnceHoweverOftenItIsWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, n := metrics.New(), newGame(t, facet.Config{TickRate: 20})
		defer n.Close()
		c.Watch(n)
		c.Watch(n)
		n.OnTick(func(time.Duration) { time.Sleep(250 * time.Millisecond) })
		require.NoError(t, n.Update(50*time.Millisecond))
		require.NoError(t, n.Update(150*time.Millisecond))
		assert.Subset(t, scrape(t, c), map[string]float64{
			"facet_games": 1, "facet_ticks_total": 4, "facet_late_ticks_total": 2, "facet_tick_duration_seconds": 4,
			"facet_busy_seconds_total rules": 1, "facet_busy_seconds_total send": 0,
			"facet_sent_bytes_total": float64(n.Stats().BytesSent),
		})
		assert.Positive(t, n.Stats().BytesSent)
	})
}

func TestRoomsAddUpAndLeaveNoSeriesBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, listener := metrics.New(), transport.NewLoopback(transport.Limits{})
		empty := scrape(t, c)
		rooms, err := facet.NewRooms(listener)
		require.NoError(t, err)
		join := func(room string) error {
			client := newGame(t, facet.Config{})
			t.Cleanup(client.Close)
			dial := listener.Dial
			return client.Connect(t.Context(), dial, facet.Join{Room: room, Name: "player in " + room})
		}
		for i := range 3 {
			if i == 1 {
				c.WatchRooms(rooms)
			}
			n := newGame(t, facet.Config{Dedicated: true})
			n.World().Spawn()
			_, err := rooms.Open(fmt.Sprint(i), n)
			require.NoError(t, err)
			require.NoError(t, join(fmt.Sprint(i)))
		}
		require.ErrorIs(t, join("none"), facet.NoSuchRoom)
		time.Sleep(2 * time.Second)
		busy := scrape(t, c)
		assert.Subset(t, busy, map[string]float64{
			"facet_games": 3, "facet_entities": 3, "facet_players linked": 3, "facet_joins_total": 2, "facet_door_refusals_total": 1,
		})
		assert.Positive(t, busy["facet_round_trip_seconds"])

		rooms.Close()
		synctest.Wait()
		closed := scrape(t, c)
		assert.Subset(t, closed, map[string]float64{
			"facet_games": 0, "facet_entities": 0, "facet_players linked": 0, "facet_leaves_total shutdown": 3,
		})
		assert.GreaterOrEqual(t, closed["facet_sent_bytes_total"], busy["facet_sent_bytes_total"])
		assert.Len(t, closed, len(empty))
	})
}
