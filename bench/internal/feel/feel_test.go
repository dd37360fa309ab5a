package feel

import (
	"encoding/xml"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/bench/internal/tracks"
)

func TestEveryTargetIsMetOnMadeUpMotion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, err := Measure(dodge())
		require.NoError(t, err)
		assert.Zero(t, f.Corrections)
		assert.InDelta(t, 9, f.LeadTicks, 2)
		assert.Zero(t, f.InputDelayTicks)
		assert.LessOrEqual(t, f.MissedPercent, 0.1)
		assert.LessOrEqual(t, f.ErrorRatio, 0.15)
		assert.InDelta(t, 200, f.ViewDelayMillis, 100)
		assert.GreaterOrEqual(t, f.HitsPercent, 99.0)
		assert.Less(t, f.PlainHitsPercent, 20.0)
		assert.Zero(t, f.ReplayAllocs)
		assert.LessOrEqual(t, f.FollowRatio, 0.1)
		assert.Zero(t, f.BallDelayTicks)
		assert.Zero(t, f.BallCorrections)
		assert.Zero(t, f.GroupReplayAllocs)
		t.Logf("%+v", f)
	})
}

func TestARecordingWithNoMotionIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		still := dodge()
		still.Frames = []tracks.Frame{still.Frames[0], still.Frames[0]}
		assert.ErrorContains(t, watch(&Figures{}, still), "nothing moves")
	})
}

func TestThePlotHasThreePaths(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		svg, err := Plot()
		require.NoError(t, err)
		var image struct {
			Paths []struct{} `xml:"g>polyline"`
		}
		require.NoError(t, xml.Unmarshal(svg, &image))
		assert.Len(t, image.Paths, 3)
	})
}
