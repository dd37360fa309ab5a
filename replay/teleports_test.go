package replay_test

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/netlab"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/replay"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

func TestASpectatorDrawsATeleportAsAJump(t *testing.T) {
	depth := ecs.NewComponent[float64]("depth")
	diver := facet.NewKind("diver", depth)
	shared := schema.Must(schema.Share(depth, schema.Acked), diver.Entry())
	for _, ofWorld := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			lab, path := netlab.New(t), filepath.Join(t.TempDir(), "dive.facet")
			defer lab.Close()
			play := func(frames int, draw func()) {
				for range frames {
					lab.StepAll(time.Second / 60)
					draw()
				}
			}
			game, err := facet.New(shared, facet.Config{})
			require.NoError(t, err)
			lab.Add(game, 0)
			e := diver.Spawn(game, nil)
			play(10, func() {})
			var recorder *replay.Recorder
			if ofWorld {
				recorder, err = replay.RecordWorld(path, game)
			} else {
				recorder, err = replay.RecordPlayer(path, game, game.Me().ID)
			}
			require.NoError(t, err)
			play(60, func() {})
			depth.Set(game.World(), e, 1000)
			predict.Teleport(game, e)
			play(120, func() { diver.Spawn(game, nil) }) // so that the recording goes on
			require.NoError(t, recorder.Close())

			stands, err := open(t, path).Serve(facet.Config{}, lab.NewListener("", transport.Limits{}))
			require.NoError(t, err)
			lab.Add(stands, 0)
			fan, err := facet.New(shared, facet.Config{})
			require.NoError(t, err)
			drawn, err := predict.Smooth(fan, depth)
			require.NoError(t, err)
			require.NoError(t, fan.BeginConnect(lab.Add(fan, 0).Dial, facet.Join{}))
			seen := map[float64]bool{}
			play(120, func() {
				for _, at := range drawn.All() {
					seen[at] = true
				}
			})
			assert.Equal(t, map[float64]bool{0: true, 1000: true}, seen)
		})
	}
}
