package predict_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
)

func TestAReplayRunsTheUnconfirmedTicksAgainWithTheirInputs(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(walker, l.me)
		predicted, served := map[uint64]stick{}, map[uint64]stick{}
		var replayed []uint64
		l.server.onStep = func(s predict.Step[stick]) {
			require.True(l, s.OnServer && !s.Replay && s.Dt == tick)
			served[s.Tick] = s.Input
		}
		l.me.onStep = func(s predict.Step[stick]) {
			require.True(l, !s.OnServer && s.Dt == tick)
			if s.Replay {
				require.Equal(l, predicted[s.Tick], s.Input)
				replayed = append(replayed, s.Tick)
			}
			predicted[s.Tick] = s.Input
		}
		vary := func() { l.me.push(stick{Y: float64(l.me.Tick() % 7)}) }
		l.run(time.Second, vary)
		require.Empty(l, replayed)

		shovedAt := l.server.Tick()
		place.Mut(l.server.World(), e).X++
		l.run(time.Second, vary)
		require.GreaterOrEqual(l, len(replayed), int(2*slowLink.Latency/tick), "a round trip's worth")
		assert.InDelta(l, shovedAt+3, replayed[0], 1)
		for i, at := range replayed {
			assert.Equal(l, replayed[0]+uint64(i), at)
			assert.Equal(l, served[at], predicted[at])
		}
	})
}

func TestEachKindHasItsOwnCorrectionAndTheDefaultDecaysInATenthOfASecond(t *testing.T) {
	inLab(t, setup{rig: predict.Rig{Snap: 0.5}, extra: func(p *peer) {
		require.NoError(t, move.Drive(p.Net, predict.Rig{For: prop.Tag(), State: []ecs.ID{place}}, func(predict.Step[stick]) {}))
	}}, func(l *lab) {
		var es []ecs.Entity
		for _, kind := range []*facet.Kind{walker, prop} {
			es = append(es, l.spawn(kind, l.me))
		}
		for _, e := range es {
			place.Set(l.server.World(), e, vec{X: 1})
		}
		l.until(func() bool { return l.me.Stats().Corrections == 2 })
		l.run(100 * time.Millisecond)
		assert.Equal(l, vec{X: 1}, l.me.draws(es[0]))
		assert.InDelta(l, 1-1/math.E, l.me.draws(es[1]).X, 0.04)
	})
}
