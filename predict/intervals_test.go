package predict_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/interest"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/clientside"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

const sendTime = 3 * tick

// inDatagramModes runs a test with acked places and with unreliable ones.
func inDatagramModes(t *testing.T, s setup, test func(l *lab)) {
	for _, mode := range []schema.Mode{schema.Acked, schema.Unreliable} {
		s.place = []schema.Option{mode}
		t.Run(mode.String(), func(t *testing.T) { inLab(t, s, test) })
	}
}

func (l *lab) setInterval(e ecs.Entity, sends int) {
	require.NoError(l, l.server.Server().SetSendInterval(e, sends))
}

// slowGlider spawns an entity that keeps three of four sends from being whole.
func (l *lab) slowGlider() ecs.Entity {
	e := l.spawn(prop, nil)
	l.setInterval(e, 4)
	l.glide(e)
	l.run(time.Second)
	return e
}

// requireSpeeds requires that each stride is between two multiples of the true speed.
func (l *lab) requireSpeeds(moves []float64, least, most float64) {
	l.Helper()
	l.Logf("strides from %.2f to %.2f of the true speed", slices.Min(moves)/speed, slices.Max(moves)/speed)
	require.GreaterOrEqual(l, slices.Min(moves)/speed, least-1e-6)
	require.LessOrEqual(l, slices.Max(moves)/speed, most)
}

func TestASlowedValueStartsAtItsSpeedMovesEvenlyAndEndsExactly(t *testing.T) {
	inDatagramModes(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, nil)
		l.setInterval(e, 4)
		for range 4 { // at each place in the interval
			l.run(2*time.Second + sendTime)
			stop := l.glide(e)
			l.requireSpeeds(l.strides(e, time.Second), 0, 1.1)
			l.requireSpeeds(l.strides(e, time.Second), 0.93, 1.07)
			stop()
			l.requireSpeeds(l.strides(e, time.Second), 0, 1.1)
			assert.Equal(l, l.truth(e), l.me.draws(e))
		}
	})
}

func TestASlowedComponentMovesEvenly(t *testing.T) {
	inLab(t, setup{link: slowLink, cfg: facet.Config{SendRate: 10, DatagramRate: 20}}, func(l *lab) {
		e := l.spawn(prop, nil)
		require.NoError(l, l.server.Server().SetComponentSendInterval(place, 6))
		l.glide(e)
		l.run(2 * time.Second)
		l.requireSpeeds(l.strides(e, 2*time.Second), 0.93, 1.07)
	})
}

// crossBands has an entity glide past a viewpoint that comes near and leaves again, and returns its strides.
func (l *lab) crossBands(times int) (moves []float64) {
	grid := must(interest.New2D(l.server.Server(), l.server.World(), place,
		func(v vec) (x, y float64) { return v.X, v.Y }, interest.Config{CellSize: 10, Hysteresis: 1, Far: 20}))
	e := l.spawn(prop, nil)
	require.NoError(l, grid.Add(e))
	eye := must(grid.Watch(l.me.Me().ID, interest.Radius(100), interest.Point{}))
	l.glide(e)
	l.server.OnTick(func(time.Duration) { grid.Update() })
	l.run(time.Second)
	for i := range times {
		require.NoError(l, eye.MoveTo(interest.Point{X: l.truth(e).X, Y: float64(60 * (1 - i%2))}))
		moves = append(moves, l.strides(e, 2*time.Second+sendTime/2)...)
	}
	return moves
}

func TestAChangeOfBandNeitherStallsNorJumps(t *testing.T) {
	inDatagramModes(t, setup{link: slowLink}, func(l *lab) { l.requireSpeeds(l.crossBands(16), 0.4, 1.3) })
}

func TestLossMakesNoFarEntityJump(t *testing.T) {
	lossy := transport.Conditions{Latency: 50 * time.Millisecond, Loss: 0.05}
	for _, link := range []transport.Conditions{lossy, badLink} {
		inDatagramModes(t, setup{link: link}, func(l *lab) {
			moves := l.crossBands(40)
			stalled := 0
			for _, moved := range moves {
				if moved < speed/10 {
					stalled++
				}
			}
			l.Logf("%d of %d frames stalled", stalled, len(moves))
			assert.Less(l, stalled, len(moves)/50)
			l.requireSpeeds(moves, 0, 1.5)
		})
	}
}

func TestHundredsOfSlowedEntitiesAllMoveEvenly(t *testing.T) {
	inLab(t, setup{}, func(l *lab) {
		var last ecs.Entity
		for range 1000 {
			last = bullet.Spawn(l.server.Net, nil)
			bullet.Tag().Remove(l.server.World(), last)
			l.setInterval(last, 4)
			l.glide(last)
		}
		l.run(time.Second)
		l.requireSpeeds(l.strides(last, time.Second/2), 0.93, 1.07)
	})
}

func TestANearValueStartsAtItsSpeedAmongSlowedOnes(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		l.slowGlider()
		e := l.spawn(prop, nil)
		for range 4 {
			stop := l.glide(e)
			l.requireSpeeds(l.strides(e, time.Second), 0, 1.1)
			assert.InDelta(l, float64(l.server.Tick())-l.me.ViewTick(), (l.truth(e).X-l.me.draws(e).X)/stride, 0.1)
			stop()
			l.run(time.Second + sendTime)
		}
	})
}

func TestAPredictionIsCheckedInEverySendAmongSlowedValues(t *testing.T) {
	inLab(t, setup{}, func(l *lab) {
		l.slowGlider()
		e := l.spawn(walker, l.me)
		for range 4 {
			place.Mut(l.server.World(), e).Y++
			l.run(sendTime + tick)
			require.Equal(l, l.truth(e), l.me.holds(e))
			l.run(4*sendTime - tick)
		}
	})
}

func TestAnIntervalOnThePlayersOwnEntityCausesNoCorrection(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(walker, l.me)
		l.setInterval(e, 4)
		counts := access.Of[*extension.Net](l.me.Net).Client.Timeline().PredictionCounts
		before := counts().Corrections
		l.me.push(stick{X: 1})
		l.run(3 * time.Second)
		l.rest(e, 1e-6)
		assert.Equal(l, before, counts().Corrections)
	})
}

func TestASlowedEntityInAGroupIsCorrectedOnlyWhenItIsWrong(t *testing.T) {
	inLab(t, setup{link: slowLink, extra: func(p *peer) {
		p.driveProps(predict.Group[stick]{Inputs: held}, func(predict.GroupStep[stick]) {})
	}}, func(l *lab) {
		mate := l.join()
		l.spawn(prop, l.me)
		e := l.spawn(prop, mate)
		require.NoError(l, l.server.Server().SetSendIntervalFor(e, l.me.Me().ID, 4))
		mate.push(stick{X: 1})
		l.me.push(stick{X: -1})
		l.run(2 * time.Second)
		before := l.me.Stats().Corrections
		l.run(3 * time.Second)
		assert.Equal(l, before, l.me.Stats().Corrections)
		place.Mut(l.server.World(), e).Y++
		l.run(time.Second / 2)
		assert.Equal(l, before+1, l.me.Stats().Corrections)
		assert.InDelta(l, 1, l.me.holds(e).Y, 1e-6)
	})
}

func TestRewindAgreesWithWhatWasDrawnOfASlowedValue(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.slowGlider()
		l.spawn(walker, l.me)
		drawn := map[uint64]float64{}
		l.me.onStep = func(s predict.Step[stick]) { drawn[s.Tick] = l.me.draws(e).X }
		worst, compared := 0.0, 0
		l.server.onStep = func(s predict.Step[stick]) {
			if x, ok := drawn[s.Tick]; ok {
				seen, _ := l.server.past.SeenBy(s.Owner, e)
				worst = max(worst, math.Abs(seen.X-x))
				compared++
			}
		}
		l.run(2 * time.Second)
		assert.Greater(l, compared, 100)
		assert.Less(l, worst, stride/2)
	})
}

// wholeCounter counts the stamps that reach a client, and those that say that their send was whole.
type wholeCounter struct {
	clientside.Timeline
	stamps, whole int
}

func (c *wholeCounter) FromServer(body []byte) {
	c.Timeline.FromServer(body)
	r := wire.NewReader(body)
	if r.Byte() != envelope.StampRecord {
		return
	}
	for range 3 { // the tick, the sequence and the frame
		r.Uvarint()
	}
	c.stamps++
	c.whole += int(r.Uvarint() & 1)
}

func TestASendThatPutsOffAValueIsNotStampedWhole(t *testing.T) {
	inLab(t, setup{}, func(l *lab) {
		l.slowGlider()
		game := access.Of[*extension.Net](l.me.Net)
		heard := &wholeCounter{Timeline: game.Client.Timeline()}
		game.Client.SetTimeline(heard)
		l.until(func() bool { return heard.stamps == 20 })
		assert.Equal(l, 5, heard.whole)
	})
}
