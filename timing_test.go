package facet_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
)

func TestTimingCoversTheTicksSinceItWasAskedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, err := facet.New(nil, facet.Config{TickRate: 20})
		require.NoError(t, err)
		defer n.Close()
		n.OnTick(func(time.Duration) { time.Sleep(3 * time.Millisecond) })
		require.NoError(t, n.Update(50*time.Millisecond))

		var got []facet.Timing
		cancel := n.OnTiming(func(timing facet.Timing) { got = append(got, timing) })
		require.NoError(t, n.Update(0))
		require.NoError(t, n.Update(100*time.Millisecond))
		cancel()
		require.NoError(t, n.Update(50*time.Millisecond))
		assert.Equal(t, []facet.Timing{{Ticks: 2, Rules: 6 * time.Millisecond}}, got)
	})
}
