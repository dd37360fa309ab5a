package predict_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

func (l *lab) lead() float64 { return float64(l.me.Tick()) - float64(l.server.Tick()) }

// requireSteady checks that play is as good as on a link that never changed.
func (l *lab) requireSteady(e ecs.Entity) {
	l.Helper()
	missed, corrections := l.server.Stats().MissedInputs, l.me.Stats().Corrections
	l.wander(3 * time.Second)
	l.rest(e, 0.005)
	require.Equal(l, missed, l.server.Stats().MissedInputs)
	require.Equal(l, corrections, l.me.Stats().Corrections)
}

func TestTheClientRunsTwoToEightTicksAheadOnOrdinaryLinks(t *testing.T) {
	for _, latency := range []time.Duration{0, 15 * time.Millisecond, 60 * time.Millisecond} {
		inLab(t, setup{link: transport.Conditions{Latency: latency}}, func(l *lab) {
			var sum, frames float64 // one frame's lead is out by up to a tick, as the two ends take turns
			l.run(2*time.Second, func() {
				require.InDelta(l, 5, l.lead(), 3)
				sum += l.lead()
				frames++
			})
			assert.InDelta(l, sum/frames, l.me.Stats().Lead, 1.5)
		})
	}
}

func TestTheClockFollowsTheRoundTripUpAndDownGradually(t *testing.T) {
	inLab(t, setup{link: transport.Conditions{Latency: 25 * time.Millisecond}}, func(l *lab) {
		e, other := l.spawn(walker, l.me), l.spawn(prop, nil)
		l.glide(other)
		l.run(time.Second)
		for _, latency := range []time.Duration{150 * time.Millisecond, 25 * time.Millisecond} {
			require.NoError(l, l.me.Conn.Set(transport.Conditions{Latency: latency}))
			l.me.push(stick{X: 1})
			last := l.me.Tick()
			l.server.onStep = func(predict.Step[stick]) {
				require.LessOrEqual(l, l.me.Tick()-last, uint64(2))
				last = l.me.Tick()
			}
			moves := l.strides(other, 5*time.Second)
			assert.GreaterOrEqual(l, slices.Min(moves), 0.0)
			assert.Less(l, slices.Max(moves), 2*speed)
			assert.InDelta(l, float64(latency)/float64(tick)+3, l.lead(), 1.5)
			l.requireSteady(e)
		}
	})
}

func TestAClockThatDriftsMissesNoInput(t *testing.T) {
	for _, pace := range []float64{0.99, 1.01} {
		inLab(t, setup{link: slowLink}, func(l *lab) {
			e := l.spawn(walker, l.me)
			l.me.Pace = pace
			l.wander(30 * time.Second)
			assert.InDelta(l, 6, l.lead(), 2)
			assert.InDelta(l, 10, float64(l.server.Tick())-l.me.ViewTick(), 3)
			l.rest(e, 0)
			assert.Zero(l, l.me.Stats().Corrections)
		})
	}
}

// An engine may hide a freeze from its game, so that the server's state is then ahead of the client's tick.
func TestAClientRecoversFromAFreeze(t *testing.T) {
	for _, told := range []time.Duration{5 * time.Second, frame} {
		onBothChannels(t, setup{link: slowLink}, func(l *lab) {
			e, other := l.spawn(walker, l.me), l.spawn(prop, nil)
			stop := l.glide(other)
			l.me.push(stick{X: 1})
			l.run(time.Second)
			l.me.Due = l.me.Due.Add(5*time.Second + frame)
			place.Mut(l.server.World(), e).Y = 3
			l.run(5*time.Second - tick)
			require.NoError(l, l.me.Update(told))

			l.run(time.Second)
			assert.InDelta(l, l.truth(other).X, l.me.draws(other).X, 15*stride)
			assert.InDelta(l, l.truth(e).X, l.me.draws(e).X, 15*stride)
			assert.InDelta(l, 3, l.me.draws(e).Y, 0.01)
			stop()
			l.requireSteady(e)
			assert.InDelta(l, 6, l.lead(), 2)
		})
	}
}

func TestAClientRecoversFromASilentServer(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e, other := l.spawn(walker, l.me), l.spawn(prop, nil)
		l.glide(other)
		l.me.push(stick{X: 1})
		l.server.Due = l.server.Due.Add(5 * time.Second)
		l.run(5 * time.Second)
		assert.Less(l, l.lead(), 128.0, "it stops before its history runs out")
		l.run(time.Second)
		assert.InDelta(l, 10, float64(l.server.Tick())-l.me.ViewTick(), 4)
		l.run(5 * time.Second)
		assert.InDelta(l, 6, l.lead(), 2)
		l.requireSteady(e)
	})
}

func TestSmoothWorksWithAServerThatHasNoPredict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLab(t, setup{link: slowLink})
		defer l.Close()
		l.schema = schema.Must(schema.Share(place, schema.Acked), schema.Share(posed, schema.Acked), prop.Entry())
		l.server = l.bare(l.cfg)
		require.NoError(t, l.server.Listen(l.ln))
		l.me = l.bare(facet.Config{})
		l.me.drawn = must(predict.Smooth(l.me.Net, place))
		l.me.connect()
		e, ticks := l.spawn(prop, nil), 0
		l.me.OnClientTick(func(time.Duration) { ticks++ })
		l.run(5 * time.Second)
		assert.InDelta(t, 300, ticks, 2)

		stop := l.glide(e)
		assert.InEpsilon(t, speed, largest(l.strides(e, time.Second)), 0.2)
		stop()
		l.run(3 * time.Second)
		assert.Equal(t, l.truth(e), l.me.draws(e))
	})
}

func TestAClockThatIsOutsideTheWindowBeforeAnyInputArrivesIsBroughtBack(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		l.me = l.join()
		require.NoError(l, l.me.Update(1400*time.Millisecond)) // an engine that counts its loading as one frame
		l.run(slowLink.Latency + tick)
		access.Of[*extension.Net](l.server.Net).Server.Timeline().Forget(l.me.Me().ID) // as if the packets so far had been lost
		l.run(8 * time.Second)
		assert.True(l, second(move.Get(l.server.Net, l.me.Me().ID)))
		assert.InDelta(l, 6, l.lead(), 2)
	})
}

func TestPredictingFromTheFirstTickNeedsNoCorrection(t *testing.T) {
	for _, period := range []time.Duration{frame, tick, 2 * tick} {
		synctest.Test(t, func(t *testing.T) {
			l := newLab(t, setup{local: true})
			defer l.Close()
			l.server = l.add(l.cfg)
			l.me = l.server
			l.server.Period = period
			var e ecs.Entity
			l.me.OnJoin(func(p *facet.Player) { e = walker.Spawn(l.me.Net, p) })
			l.me.push(stick{X: 1})
			l.run(2 * time.Second)
			assert.Greater(t, l.truth(e).X, 100*stride)
			assert.Zero(t, l.me.Stats().Corrections, period)
		})
	}
}

func TestHeavyJitterIsNotTakenForASlowServer(t *testing.T) {
	inLab(t, setup{link: transport.Conditions{Latency: 100 * time.Millisecond, Jitter: 250 * time.Millisecond, Loss: 0.2}}, func(l *lab) {
		l.spawn(walker, l.me)
		l.wander(time.Minute)
		stats := l.server.Stats()
		assert.Less(l, 50*stats.MissedInputs, stats.Inputs)
	})
}
