package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
)

// requireSeenAsDrawn has the player send where it draws e in each frame, and the server compare.
func (l *lab) requireSeenAsDrawn(past *predict.Past[vec], e ecs.Entity, play func(draw func())) {
	compared := 0
	stop := l.server.OnTick(func(time.Duration) {
		if in, _ := move.Get(l.server.Net, l.me.Me().ID); in.Y == 1 {
			require.InDelta(l, in.X, first(past.SeenBy(l.me.Me().ID, e)).X, 0.01)
			compared++
		}
	})
	play(func() { l.me.push(stick{X: l.me.draws(e).X, Y: 1}) })
	stop()
	assert.Greater(l, compared, 30)
}

func TestTheServerSeesWhatThePlayerDrew(t *testing.T) {
	test := func(l *lab) {
		e := l.spawn(prop, nil)
		l.requireSeenAsDrawn(l.server.past, e, func(draw func()) {
			l.run(time.Second, draw)
			stop := l.glide(e)
			l.run(time.Second, draw)
			place.Mut(l.server.World(), e).X += 100
			predict.Teleport(l.server.Net, e)
			l.run(time.Second, draw)
			stop()
			l.run(time.Second, draw)
		})
	}
	onBothChannels(t, setup{link: slowLink}, test)
	inLab(t, setup{local: true}, test)
}

func TestRewindKnowsEntitiesThatWereThereBeforeIt(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, nil)
		l.requireSeenAsDrawn(must(predict.Rewind(l.server.Net, place, 0)), e, func(draw func()) {
			l.run(time.Second, draw)
			l.glide(e)
			l.run(time.Second, draw)
		})
	})
}

func TestAHeldInputIsJudgedByThePresentView(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		e := l.spawn(prop, nil)
		l.glide(e)
		l.me.push(stick{Fire: 1})
		l.run(3 * time.Second)
		assert.InDelta(l, 16*stride, l.truth(e).X-first(l.server.past.SeenBy(l.me.Me().ID, e)).X, 3*stride)
	})
}

func TestRewindShowsNothingHiddenAndOwnEntitiesAsTheyAre(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		own, hidden, id := l.spawn(prop, l.me), l.spawn(prop, nil), l.me.Me().ID
		require.NoError(l, l.server.Server().SetNetworked(hidden, filter.Except(id)))
		l.glide(own)
		l.run(time.Second)
		assert.Equal(l, l.truth(own), first(l.server.past.SeenBy(id, own)))
		assert.False(l, second(l.server.past.SeenBy(id, hidden)))
		l.server.World().Delete(own)
		assert.False(l, second(l.server.past.SeenBy(id, own)))
	})
}

func TestRewindNeverGoesBackToBeforeAPlayerHadTheValue(t *testing.T) {
	for name, show := range map[string]func(l *lab, e ecs.Entity, to filter.Input) error{
		"the entity":    func(l *lab, e ecs.Entity, to filter.Input) error { return l.server.Server().SetNetworked(e, to) },
		"the component": func(l *lab, e ecs.Entity, to filter.Input) error { return l.server.Server().SetFilter(e, place, to) },
	} {
		inLab(t, setup{link: slowLink}, func(l *lab) {
			e := l.spawn(prop, nil)
			l.glide(e)
			for range 2 {
				require.NoError(l, show(l, e, filter.Only()))
				l.run(time.Second)
				require.NoError(l, show(l, e, filter.All))
				shownAt, drawn, lateBy := l.truth(e).X, 0, 0
				stop := l.server.OnTick(func(time.Duration) {
					in, _ := move.Get(l.server.Net, l.me.Me().ID)
					at, seen := l.server.past.SeenBy(l.me.Me().ID, e)
					switch {
					case in.Y == 0:
						require.False(l, seen, "%s was not on the screen yet", name)
					case seen:
						require.GreaterOrEqual(l, at.X, shownAt, name)
						require.InDelta(l, in.X, at.X, 0.01, name)
						drawn++
					default:
						lateBy++
					}
				})
				l.run(time.Second, func() {
					if at, ok := l.me.drawn.Get(l.me.copyOf(e)); ok {
						l.me.push(stick{X: at.X, Y: 1})
					}
				})
				stop()
				l.me.push(stick{})
				assert.Greater(l, drawn, 40, name)
				assert.LessOrEqual(l, lateBy, 2, name)
			}
		})
	}
}

func TestRewindReadsFramesWithPiecesAndDeltas(t *testing.T) {
	options := []schema.Option{schema.Reliable, schema.Delta, schema.Field("Y", schema.To(filter.Owner))}
	inLab(t, setup{link: slowLink, place: options}, func(l *lab) {
		l.spawn(prop, l.me)
		e := l.spawn(prop, nil)
		l.glide(e)
		l.run(2 * time.Second)
		l.requireSeenAsDrawn(l.server.past, e, func(draw func()) { l.run(time.Second, draw) })
	})
}
