package replay_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/transport"
)

// smooth returns a check that n draws just what its View holds.
func smooth(t *testing.T, n *facet.Net) (drawsView func()) {
	drawn, err := predict.Smooth(n, x)
	require.NoError(t, err)
	return func() {
		t.Helper()
		count := 0
		for e, want := range x.All(n.View()) {
			got, ok := drawn.Get(e)
			require.True(t, ok)
			require.Equal(t, want, got)
			count++
		}
		require.NotZero(t, count)
	}
}

func TestSmoothedValuesFollowAPlayback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBattle(t)
		recorder, moments := b.record(t, true, 6)
		require.NoError(t, recorder.Close())
		n, playback := view(t, open(t, b.path))
		drawsView := smooth(t, n)
		for _, m := range moments[:5] {
			require.NoError(t, playback.PlayTo(m.at))
			drawsView()
		}
		require.NoError(t, playback.Seek(moments[1].at))
		drawsView()
	})
}

func TestSmoothedValuesFollowForASpectator(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBattle(t)
		recorder, moments := b.record(t, true, 3)
		b.Advance(3 * time.Second)
		require.NoError(t, recorder.Close())
		n := spectate(t, func(ln transport.Listener) (*facet.Net, error) { return open(t, b.path).Serve(facet.Config{}, ln) })()
		drawsView := smooth(t, n)
		watchUntil(t, time.Now().Add(moments[2].at+2*time.Second), n)
		drawsView()
	})
}
