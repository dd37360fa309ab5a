package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/bench/internal/tracks"
	"github.com/facet/facet/ecs"
)

func runJSON(t *testing.T, args ...string) (figures map[string]float64, notes string) {
	t.Helper()
	var stdout, stderr strings.Builder
	require.NoError(t, run(t.Context(), append([]string{"-json"}, args...), &stdout, &stderr))
	figures = map[string]float64{}
	for line := range strings.Lines(stdout.String()) {
		var f struct {
			Figure string
			Value  float64
		}
		require.NoError(t, json.Unmarshal([]byte(line), &f))
		figures[f.Figure] = f.Value
	}
	return figures, stderr.String()
}

func TestMotionReplaysPlayersThatComeAndGo(t *testing.T) {
	figures, _ := runJSON(t, "motion", "testdata/walk.csv")
	assert.Equal(t, []float64{11, 4, 4}, []float64{figures["rows"], figures["frames"], figures["players"]})
	assert.Greater(t, figures["bytes_per_row"], 8.0, "two float32 and their framing")
}

func TestAViewerWithTheWrongStateFailsTheCheck(t *testing.T) {
	v := &viewer{world: ecs.NewWorld(), view: view{sees: func(_ tracks.Frame, p tracks.Point) bool { return p.X > 0 }}}
	e := v.world.Spawn()
	track.Set(v.world, e, 0)
	place.Set(v.world, e, vec2{1, 2})
	frame := func(p tracks.Point) tracks.Frame { return tracks.Frame{Points: []tracks.Point{p}} }

	require.NoError(t, v.check(frame(tracks.Point{X: 1, Y: 2}), atPlace))
	assert.ErrorContains(t, v.check(frame(tracks.Point{X: 1, Y: 3}), atPlace), "but it is at {1 3}")
	assert.ErrorContains(t, v.check(frame(tracks.Point{Player: 1, X: 1}), atPlace), "lacks track 1")
	assert.ErrorContains(t, v.check(frame(tracks.Point{X: -1}), atPlace), "should see 0")
}

func TestAMissingNodeIsOnlyANote(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	figures, notes := runJSON(t, "-rounds", "1", "-workload", "broadcast")
	assert.Contains(t, notes, "node is not on the PATH")
	assert.Contains(t, figures, "broadcast_over_floor")
	assert.NotContains(t, figures, "broadcast_colyseus_over_time")
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"nothing":                  `no suite is named "nothing"`,
		"motion":                   "takes one CSV file",
		"motion absent.csv":        "absent.csv",
		"workloads -json":          "flags go first",
		"-length 0s soak":          "above zero",
		"-plot a":                  "needs the feel suite",
		"-rounds 0":                "at least 1",
		"-workload nothing":        `no workload is named "nothing"`,
		"-chart a cliffs":          "draws the plain workloads",
		"-workload nothing cliffs": `no cliff is named "nothing"`,
		"-cpuprofile a":            "needs -workload",
	} {
		var out strings.Builder
		assert.ErrorContains(t, run(t.Context(), strings.Fields(args), &out, &out), want)
	}
}
