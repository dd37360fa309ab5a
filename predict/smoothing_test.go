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
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/session/clientside"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
)

func TestAValueThatRestedStartsAtItsSpeedMovesEvenlyAndEndsExactly(t *testing.T) {
	inEveryMode(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, nil)
		l.run(10 * time.Second)
		stop := l.glide(e)
		assert.Less(l, largest(l.strides(e, time.Second/2)), 1.1*speed)
		for _, moved := range l.strides(e, time.Second) {
			require.InEpsilon(l, speed, moved, 0.06)
		}
		stop()
		l.run(time.Second / 2)
		assert.Equal(l, l.me.holds(e), l.me.draws(e))
		l.rest(e, 1.0/128)
	})
}

func TestTheViewTrailsByTwoToThreeSendsAndMoreUnderJitter(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		behind := func() float64 { return float64(l.server.Tick()) - l.me.ViewTick() - float64(slowLink.Latency/tick) }
		l.run(time.Second, func() { require.InDelta(l, 7.5, behind(), 1.5) })
		shaky := slowLink
		shaky.Jitter = 100 * time.Millisecond
		require.NoError(l, l.me.Conn.Set(shaky))
		l.run(3 * time.Second)
		assert.Greater(l, behind(), 10.0)
	})
}

func TestLossAndLateValuesCauseNoJump(t *testing.T) {
	onBothChannels(t, setup{link: badLink}, func(l *lab) {
		e := l.spawn(prop, nil)
		l.glide(e)
		moves := l.strides(e, 10*time.Second)
		assert.GreaterOrEqual(l, slices.Min(moves), -1e-9)
		assert.Less(l, slices.Max(moves), 6*speed)
	})
}

func TestATeleportIsDrawnAsOneJump(t *testing.T) {
	onBothChannels(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, nil)
		for ticks := range 3 { // at each place in a send interval
			stop := l.glide(e)
			l.run(time.Second + time.Duration(ticks)*tick)
			place.Mut(l.server.World(), e).X += 100
			predict.Teleport(l.server.Net, e)
			assert.InDelta(l, 100, largest(l.strides(e, time.Second)), 1)
			stop()
		}
	})
}

func TestATeleportThatLeftAValueAloneDoesNotMakeItsNextChangeAJump(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, nil)
		predict.Teleport(l.server.Net, e)
		l.run(time.Second)
		l.glide(e)
		assert.Less(l, largest(l.strides(e, time.Second)), 1.1*speed)
	})
}

// teleportCounter counts the teleports that reach a client, whether or not it can use them.
type teleportCounter struct {
	clientside.Timeline
	count int
}

func (c *teleportCounter) FromServer(body []byte) {
	c.Timeline.FromServer(body)
	if body[0] == 1 {
		c.count++
	}
}

func TestOnlyThoseWhoSeeBothEndsHearOfATeleport(t *testing.T) {
	inLab(t, setup{}, func(l *lab) {
		e, game := l.spawn(prop, nil), access.Of[*extension.Net](l.me.Net)
		heard := &teleportCounter{Timeline: game.Client.Timeline()}
		game.Client.SetTimeline(heard)
		for _, seenBy := range []filter.Input{filter.All, filter.Except(l.me.Me().ID), filter.All} {
			predict.Teleport(l.server.Net, e)
			require.NoError(l, l.server.Server().SetNetworked(e, seenBy))
			l.run(time.Second)
			require.Equal(l, 1, heard.count)
		}
	})
}

func TestQuaternionsTakeTheShortWayAndDiscreteFieldsStep(t *testing.T) {
	var poses *predict.Smoothed[pose]
	blends := func(p *peer) {
		poses = must(predict.Smooth(p.Net, posed, predict.Quaternion("Turn"), predict.Discrete("Frame")))
	}
	inLab(t, setup{cfg: facet.Config{SendRate: 5, DatagramRate: 5}, extra: blends}, func(l *lab) {
		e := l.spawn(prop, nil)
		from := pose{Turn: [4]float64{0, 0, 0, 1}, Name: "from"}
		to := pose{Turn: [4]float64{0, 0, -math.Sin(1), -math.Cos(1)}, Zoom: 1, Frame: 9, Name: "to"}
		posed.Set(l.server.World(), e, from)
		l.run(time.Second)
		posed.Set(l.server.World(), e, to)
		between := 0
		l.run(time.Second, func() {
			if got, _ := poses.Get(l.me.copyOf(e)); got != from && got != to {
				between++
				assert.InDeltaSlice(l, []float64{0, 0, math.Sin(got.Zoom), math.Cos(got.Zoom)}, got.Turn[:], 1e-9)
				assert.Equal(l, pose{Turn: got.Turn, Zoom: got.Zoom, Name: "from"}, got)
			}
		})
		assert.InDelta(l, 144/5, between, 2)
	})
}

func TestEverySmoothOfAComponentGetsTheServersValues(t *testing.T) {
	inLab(t, setup{link: slowLink, extra: func(p *peer) { must(predict.Smooth(p.Net, place)) }}, func(l *lab) {
		e := l.spawn(walker, l.me)
		place.Set(l.server.World(), e, vec{X: 1})
		l.run(time.Second)
		require.NoError(l, l.server.Server().SetOwner(e, 0))
		l.rest(e, 0)
	})
}

func TestAValueThatThePlayerWritesIsDrawnAsWritten(t *testing.T) {
	var cursors *predict.Smoothed[vec]
	inLab(t, setup{link: slowLink, extra: func(p *peer) { cursors = must(predict.Smooth(p.Net, cursor)) }}, func(l *lab) {
		e := l.spawn(prop, l.me)
		cursor.Add(l.server.World(), e)
		l.run(time.Second)
		cursor.Set(l.me.View(), l.me.copyOf(e), vec{X: 5})
		assert.Equal(l, vec{X: 5}, first(cursors.Get(l.me.copyOf(e))))
	})
}

func TestARemovedValueIsNotDrawnAndReturnsAfresh(t *testing.T) {
	inLab(t, setup{}, func(l *lab) {
		e := l.spawn(prop, nil)
		place.Remove(l.server.World(), e)
		l.until(func() bool { _, ok := l.me.drawn.Get(l.me.copyOf(e)); return !ok })
		place.Set(l.server.World(), e, vec{X: 50})
		assert.InDelta(l, 50, largest(l.strides(e, time.Second)), 0)
	})
}

func TestMistakesInSettingUpAreNamed(t *testing.T) {
	once, loose, link := ecs.NewComponent[vec]("once"), ecs.NewComponent[vec]("loose"), ecs.NewTag("link")
	n := must(facet.New(schema.Must(
		schema.Share(place, schema.Acked), schema.Share(posed), schema.Share(once, schema.Once), schema.Share(link), move.Entry(),
	), facet.Config{}))
	defer n.Close()
	drive := func(rig predict.Rig) error { return move.Drive(n, rig, func(predict.Step[stick]) {}) }
	state := []ecs.ID{place}

	assert.ErrorIs(t, second(predict.Smooth(n, loose)), schema.ErrNotShared)
	assert.ErrorIs(t, second(predict.NewSpawns(n, loose, 0)), schema.ErrNotShared)
	assert.ErrorIs(t, predict.NewInput[int]("other").Set(n, 1), schema.ErrNotShared)
	assert.ErrorIs(t, drive(predict.Rig{For: link, State: []ecs.ID{loose}}), schema.ErrNotShared)
	assert.ErrorIs(t, second(schema.New(predict.NewInput[func()]("func").Entry())), schema.ErrCodec)
	for want, err := range map[string]error{
		`no field "Spin"`:   second(predict.Smooth(n, posed, predict.Discrete("Spin"))),
		"a quaternion four": second(predict.Smooth(n, place, predict.Quaternion())),
		"a limit of 1m0s":   second(predict.Rewind(n, place, time.Minute)),
		"a negative life":   second(predict.NewSpawns(n, place, -1)),
		"has no For":        drive(predict.Rig{State: state}),
		"has no State":      drive(predict.Rig{For: link}),
		"is sent once":      drive(predict.Rig{For: link, State: []ecs.ID{once}}),
		`"place.Z"`:         drive(predict.Rig{For: link, State: state, DeadBands: map[string]float64{"place.Z": 1}}),
	} {
		assert.ErrorIs(t, err, facet.ErrMisuse, want)
		assert.ErrorContains(t, err, want)
	}
	require.NoError(t, drive(predict.Rig{For: link, State: state}))
	assert.ErrorContains(t, drive(predict.Rig{For: link, State: state}), "has a step already")
}

func first[A, B any](a A, _ B) A  { return a }
func second[A, B any](_ A, b B) B { return b }
