package predict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
)

// volley fires in one tick, and returns the owner's bullets as of that tick.
func (l *lab) volley(bullets uint8) map[shot]ecs.Entity {
	l.me.push(stick{Fire: bullets})
	fired := false
	defer l.me.OnClientTick(func(time.Duration) { fired = true })()
	l.until(func() bool { return fired })
	l.me.push(stick{})
	return l.me.bullets()
}

func (p *peer) bullets() map[shot]ecs.Entity {
	found := map[shot]ecs.Entity{}
	for e, k := range key.All(p.View()) {
		require.NotContains(p.lab, found, k, "one entity for each key")
		found[k] = e
	}
	return found
}

func TestPredictedSpawnsBecomeTheServersEntities(t *testing.T) {
	onBothChannels(t, setup{link: badLink}, func(l *lab) {
		watcher, appeared := l.join(), 0
		bullet.OnAppear(l.me.Net, func(ecs.Entity) { appeared++ })
		l.spawn(walker, l.me)
		predicted := l.volley(3)
		require.Len(l, predicted, 3)
		require.Equal(l, 3, appeared)
		require.Zero(l, count(key, l.server.World()))

		l.run(2*time.Second, func() { require.Equal(l, predicted, l.me.bullets()) })
		for e, k := range key.All(l.server.World()) {
			assert.Equal(l, predicted[k], l.me.copyOf(e))
			assert.InDelta(l, l.lead(), l.me.holds(e).Y-l.truth(e).Y, 0)
		}
		assert.Len(l, watcher.bullets(), 3)
		assert.Zero(l, l.me.Stats().Corrections)
		assert.Equal(l, 3, appeared)
	})
}

func TestAReplayMakesNoSecondSpawn(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		place.Set(l.server.World(), l.spawn(walker, l.me), vec{X: 4})
		predicted := l.volley(1)
		l.run(2*time.Second, func() { require.Equal(l, predicted, l.me.bullets()) })
		for e := range key.All(l.server.World()) {
			assert.InDelta(l, 4, l.me.draws(e).X, 0)
		}
	})
}

func TestTheServersSpawnMayComeFirstAndBeReplacedWithinATick(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		w, k := l.server.World(), shot{Tick: 1}
		for range 2 {
			served, made := l.server.spawns.Spawn(w, l.me.Me().ID, k)
			require.True(l, made)
			l.run(time.Second)
			mine, made := l.me.spawns.Spawn(l.me.View(), l.me.Me().ID, k)
			assert.False(l, made)
			assert.Equal(l, l.me.copyOf(served), mine)
			assert.Len(l, l.me.bullets(), 1)
			w.Delete(served)
		}
		l.run(time.Second)
		assert.Empty(l, l.me.bullets())
	})
}

func TestASpawnThatTheServerNeverMakesExpires(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		l.spawn(walker, l.me)
		l.me.onStep = func(s predict.Step[stick]) {
			l.me.fire(s.World, s, shot{Tick: 1})
			l.me.onStep = nil
		}
		l.run(900 * time.Millisecond)
		assert.Len(l, l.me.bullets(), 1)
		l.run(200 * time.Millisecond)
		assert.Empty(l, l.me.bullets())
	})
}

func TestOfflineSpawnsMatchToo(t *testing.T) {
	inLab(t, setup{local: true}, func(l *lab) {
		l.spawn(walker, l.me)
		predicted := l.volley(2)
		l.run(2 * time.Second)
		assert.Len(l, predicted, 2)
		assert.Equal(l, predicted, l.me.bullets())
	})
}

func TestPredictedSpawnsGoWithTheLink(t *testing.T) {
	inLab(t, setup{link: slowLink}, func(l *lab) {
		l.spawn(walker, l.me)
		require.NotEmpty(l, l.volley(1))
		l.me.Disconnect()
		assert.Zero(l, l.me.View().Len())
	})
}

func TestAMatchedSpawnLosesWhatOnlyThePredictionHad(t *testing.T) {
	sprite := ecs.NewTag("sprite")
	inLab(t, setup{link: slowLink}, func(l *lab) {
		shooter, other := l.spawn(walker, l.me), l.spawn(prop, nil)
		view, appeared := l.me.View(), 0
		bullet.OnAppear(l.me.Net, func(ecs.Entity) { appeared++ })
		var mine ecs.Entity
		for _, mine = range l.volley(1) {
			steps.Add(view, mine)
			sprite.Add(view, mine)
		}
		local := view.Spawn()
		for _, target := range []ecs.Entity{l.me.copyOf(shooter), l.me.copyOf(other), local} {
			aimsAt.Add(view, mine, target)
		}
		key.OnAdd(l.server.World(), func(e ecs.Entity, _ shot) { aimsAt.Add(l.server.World(), e, other) })
		l.run(2 * time.Second)

		require.NotZero(l, l.me.Ref(view, mine))
		assert.False(l, steps.Has(view, mine))
		assert.False(l, aimsAt.Has(view, mine, l.me.copyOf(shooter)))
		assert.True(l, aimsAt.Has(view, mine, l.me.copyOf(other)), "the server's")
		assert.True(l, place.Has(view, mine) && key.Has(view, mine) && bullet.Tag().Has(view, mine), "the server's")
		assert.True(l, sprite.Has(view, mine) && aimsAt.Has(view, mine, local), "the client's own")
		assert.Equal(l, 1, appeared)
	})
}
