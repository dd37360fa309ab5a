package predict_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
)

var quantised = schema.Serdes(serdes.Quantized[vec](1.0 / 64))

func inEveryMode(t *testing.T, s setup, test func(l *lab)) {
	for name, options := range map[string][]schema.Option{
		"reliable": {schema.Reliable}, "unreliable": {schema.Unreliable}, "acked": {schema.Acked},
		"quantised": {schema.Unreliable, quantised}, "delta": {schema.Reliable, schema.Delta},
		"quantised delta": {schema.Reliable, schema.Delta, quantised}, "acked delta": {schema.Acked, schema.Delta, quantised},
	} {
		s.place = options
		t.Run(name, func(t *testing.T) { inLab(t, s, test) })
	}
}

// onBothChannels is for behaviour that no codec can affect.
func onBothChannels(t *testing.T, s setup, test func(l *lab)) {
	for _, mode := range []schema.Mode{schema.Reliable, schema.Acked} {
		s.place = []schema.Option{mode}
		t.Run(mode.String(), func(t *testing.T) { inLab(t, s, test) })
	}
}

// wander gives random input, with pauses.
func (l *lab) wander(d time.Duration) {
	random := rand.New(rand.NewPCG(1, 1))
	l.run(d, func() {
		if n := random.IntN(40); n == 0 {
			l.me.push(stick{})
		} else if n < 4 {
			l.me.push(stick{X: random.NormFloat64(), Y: random.NormFloat64()})
		}
	})
}

func TestADeterministicStepIsNeverCorrected(t *testing.T) {
	inEveryMode(t, setup{link: badLink, rig: predict.Rig{DeadBand: -1}}, func(l *lab) {
		l.join()
		e := l.spawn(walker, l.me)
		l.wander(8 * time.Second)
		l.rest(e, 0)
		assert.NotZero(l, l.truth(e))
		assert.Zero(l, l.me.Stats().Corrections)
	})
}

func TestSendRatesThatDifferCauseNoCorrection(t *testing.T) {
	for _, cfg := range []facet.Config{{SendRate: 7, DatagramRate: 30}, {TickRate: 30, SendRate: 30, DatagramRate: 10}} {
		inLab(t, setup{link: slowLink, cfg: cfg}, func(l *lab) {
			e := l.spawn(walker, l.me)
			l.wander(4 * time.Second)
			l.rest(e, 0)
			assert.Zero(l, l.me.Stats().Corrections)
		})
	}
}

func TestTheOwnerMovesAtOnceAndEvenlyInEveryRole(t *testing.T) {
	for _, role := range []facet.Role{facet.Offline, facet.Host, facet.Client} {
		inLab(t, setup{local: role != facet.Client}, func(l *lab) {
			if role == facet.Host {
				require.NoError(l, l.server.Listen(l.ln))
				l.join()
			}
			require.Equal(l, role, l.me.Role())
			e := l.spawn(walker, l.me)
			l.me.push(stick{X: 1})
			l.until(func() bool { return l.me.holds(e).X != 0 })
			assert.Positive(l, l.me.draws(e).X)
			assert.Zero(l, l.truth(e))
			for _, moved := range l.strides(e, time.Second) {
				require.InEpsilon(l, speed, moved, 0.06)
			}
			l.rest(e, 0)
			assert.Zero(l, l.me.Stats().Corrections)
			assert.Zero(l, l.server.Stats().MissedInputs)
		})
	}
}

func TestAnOfflineGameJoinsAServerAndGoesBack(t *testing.T) {
	inLab(t, setup{link: slowLink, cfg: facet.Config{TickRate: 120}}, func(l *lab) {
		l.me = l.add(facet.Config{})
		l.me.OnJoin(func(p *facet.Player) { walker.Spawn(l.me.Net, p) })
		playsAlone := func() {
			l.me.push(stick{X: 1})
			l.run(time.Second)
			l.me.push(stick{})
			require.Equal(l, 1, count(walker.Tag(), l.me.View()))
			for _, at := range place.All(l.me.View()) {
				assert.InDelta(l, 60*stride, at.X, 1)
			}
		}
		playsAlone()
		e := l.spawn(walker, l.me.connect())
		l.wander(time.Second)
		l.rest(e, 0)
		l.me.Disconnect()
		playsAlone()
	})
}

func TestAShoveConvergesWithNoVisibleJump(t *testing.T) {
	inEveryMode(t, setup{link: badLink}, func(l *lab) {
		e := l.spawn(walker, l.me)
		l.me.push(stick{Y: 1})
		place.Mut(l.server.World(), e).X += 2
		assert.Less(l, largest(l.strides(e, 2*time.Second)), 0.15)
		l.rest(e, 0)
		assert.EqualValues(l, 1, l.me.Stats().Corrections)
		assert.InDelta(l, 2, l.me.Stats().LargestCorrection, 1e-9)
	})
}

func TestTheOffsetNeverFeedsTheSimulation(t *testing.T) {
	inLab(t, setup{link: slowLink, rig: predict.Rig{Decay: time.Second}}, func(l *lab) {
		e := l.spawn(walker, l.me)
		place.Set(l.server.World(), e, vec{X: 1})
		l.until(func() bool { return l.me.Stats().Corrections > 0 })
		l.run(time.Second, func() { require.Equal(l, vec{X: 1}, l.me.holds(e)) })
		assert.InDelta(l, 1-0.368, l.me.draws(e).X, 0.01)
	})
}

// stumble has the owner alone change its walker, once.
func (l *lab) stumble(change func(*ecs.World, ecs.Entity)) {
	l.me.onStep = func(s predict.Step[stick]) {
		change(s.World, s.Entity)
		l.me.onStep = nil
	}
}

func TestAValueThatTheServerDidNotChangeIsCorrected(t *testing.T) {
	inEveryMode(t, setup{link: badLink}, func(l *lab) {
		e := l.spawn(walker, l.me)
		l.stumble(func(w *ecs.World, e ecs.Entity) { place.Mut(w, e).X++ })
		l.rest(e, 0)
		l.stumble(func(w *ecs.World, e ecs.Entity) { *steps.Mut(w, e)++ })
		l.run(2 * time.Second)
		assert.Zero(l, get(steps, l.me.View(), l.me.copyOf(e)))
		assert.EqualValues(l, 2, l.me.Stats().Corrections)
	})
}

func TestDeadBandsApplyToEachAxis(t *testing.T) {
	for _, c := range []struct {
		rig         predict.Rig
		shove       vec
		corrections uint64
	}{
		{predict.Rig{}, vec{0.004, 0.004}, 0},
		{predict.Rig{}, vec{0, 0.006}, 1},
		{predict.Rig{DeadBand: -1}, vec{1e-9, 0}, 1},
		{predict.Rig{DeadBands: map[string]float64{"place.Y": 0.5}}, vec{0, 0.4}, 0},
		{predict.Rig{DeadBands: map[string]float64{"place": 0.5, "place.X": 0.1}}, vec{0.4, 0}, 1},
	} {
		inLab(t, setup{rig: c.rig}, func(l *lab) {
			place.Set(l.server.World(), l.spawn(walker, l.me), c.shove)
			l.run(time.Second)
			assert.Equal(l, c.corrections, l.me.Stats().Corrections, "%+v", c)
		})
	}
}

func TestSnapNoDecayAndTeleportDrawACorrectionAsAJump(t *testing.T) {
	for _, c := range []struct {
		rig            predict.Rig
		teleport, jump bool
	}{
		{rig: predict.Rig{Snap: 11}}, {rig: predict.Rig{Snap: 9}, jump: true},
		{rig: predict.Rig{Decay: -1}, jump: true}, {teleport: true, jump: true},
	} {
		for _, mode := range []schema.Option{schema.Reliable, schema.Acked} {
			inLab(t, setup{link: slowLink, rig: c.rig, place: []schema.Option{mode}}, func(l *lab) {
				e := l.spawn(walker, l.me)
				place.Set(l.server.World(), e, vec{X: 10})
				if c.teleport {
					predict.Teleport(l.server.Net, e)
				}
				assert.Equal(l, c.jump, largest(l.strides(e, time.Second)) == 10, "%+v", c)
			})
		}
	}
}

func TestPredictionFollowsAChangeOfOwner(t *testing.T) {
	onBothChannels(t, setup{link: slowLink}, func(l *lab) {
		heir := l.join()
		e := l.spawn(walker, l.me)
		l.me.push(stick{X: 1})
		heir.push(stick{Y: 1})
		l.run(time.Second)
		assert.Zero(l, l.truth(e).Y, "only the owner's input counts")

		require.NoError(l, l.server.Server().SetOwner(e, heir.Me().ID))
		handedAt := l.truth(e).X
		assert.Less(l, largest(l.strides(e, time.Second)), 4*speed)
		assert.InDelta(l, handedAt, l.truth(e).X, 1.0/64)
		assert.Greater(l, heir.holds(e).Y, l.truth(e).Y)
		assert.True(l, predict.Simulates(heir.Net, heir.View(), heir.copyOf(e)))
		assert.False(l, predict.Simulates(l.me.Net, l.me.View(), l.me.copyOf(e)))
		assert.True(l, predict.Simulates(l.server.Net, l.server.World(), e))
		heir.push(stick{})
		l.rest(e, 1.0/64)
	})
}

func TestAnEntityLeavesViewAndReturns(t *testing.T) {
	onBothChannels(t, setup{link: slowLink}, func(l *lab) {
		watcher := l.join()
		e := l.spawn(walker, l.me)
		l.me.push(stick{X: 1})
		require.NoError(l, l.server.Server().SetNetworked(e, filter.Only()))
		l.run(2 * time.Second)
		require.Zero(l, watcher.copyOf(e))

		away := l.truth(e).X
		require.NoError(l, l.server.Server().SetNetworked(e, filter.All))
		l.run(time.Second, func() {
			for _, p := range []*peer{l.me, watcher} {
				if at, ok := p.drawn.Get(p.copyOf(e)); ok {
					require.GreaterOrEqual(l, at.X, away-stride, "it does not glide in from where it was last seen")
				}
			}
		})
		assert.Greater(l, l.me.holds(e).X, l.truth(e).X)
		l.rest(e, 0)
	})
}

func TestPredictionGoesOnAfterAResume(t *testing.T) {
	onBothChannels(t, setup{link: slowLink, cfg: facet.Config{ResumeGrace: time.Minute}}, func(l *lab) {
		e := l.spawn(walker, l.me)
		mine := l.me.copyOf(e)
		l.me.push(stick{X: 1})
		l.run(time.Second)
		require.NoError(l, l.me.Conn.Close(0, "cut"))
		l.until(func() bool { return l.server.Players()[0].IsSuspended() })
		_, arrived := move.Get(l.server.Net, l.me.Me().ID)
		assert.False(l, arrived, "a lost link leaves no stick held")

		l.run(3 * time.Second)
		assert.Equal(l, mine, l.me.copyOf(e))
		assert.Greater(l, l.me.holds(e).X, l.truth(e).X)
		corrections := l.me.Stats().Corrections
		l.wander(time.Second)
		l.rest(e, 0)
		assert.Equal(l, corrections, l.me.Stats().Corrections)
	})
}

func TestMistakesAreCorrectedUnderABudgetThatNoSendFits(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e, w := l.spawn(walker, l.me), l.server.World()
		for range 60 {
			load.Add(w, prop.Spawn(l.server.Net, nil))
		}
		narrow := slowLink
		narrow.Bandwidth = 40 << 10
		require.NoError(l, l.me.Conn.Set(narrow))
		l.run(10 * time.Second)

		l.wander(3 * time.Second)
		place.Mut(w, e).X += 2
		l.rest(e, 0.005)
		l.stumble(func(w *ecs.World, e ecs.Entity) { place.Mut(w, e).X++ })
		l.rest(e, 0.005)
	})
}

func TestAnEntityThatTwoRigsSelectGetsTheFirstStepOnBothEnds(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := walker.Spawn(l.server.Net, l.server.Player(l.me.Me().ID))
		bullet.Tag().Add(l.server.World(), e)
		l.rest(e, 0)
		assert.Zero(l, l.truth(e))
	})
}

func count[T any](c ecs.Component[T], w *ecs.World) (n int) {
	for range c.All(w) {
		n++
	}
	return n
}

// Stamps overtake a stalled stream, so a change can be older than the tick from which prediction starts.
func TestAChangeThatIsHeldUpBehindAHandoverIsNotLost(t *testing.T) {
	inLab(t, setup{link: slowLink, place: []schema.Option{schema.Reliable}}, func(l *lab) {
		e := l.spawn(walker, nil)
		stalled := access.Of[*extension.Net](l.me.Net).Client.Timeline()
		require.NoError(l, l.server.Server().SetOwner(e, l.me.Me().ID))
		l.run(4 * tick)
		place.Set(l.server.World(), e, vec{X: 5})
		// The stamp of a later send, which does not claim to be whole.
		stalled.FromServer(append(envelope.AppendNumbers([]byte{0}, l.server.Tick()+4, 0, 0, 0), 0, 0, 0, 0))
		l.rest(e, 1e-3)
	})
}
