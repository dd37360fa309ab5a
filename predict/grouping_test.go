package predict_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/predict"
)

// driveProps steps all props together, each by its owner's stick.
func (p *peer) driveProps(group predict.Group[stick], also func(predict.GroupStep[stick])) {
	rig := predict.Rig{For: prop.Tag(), State: []ecs.ID{place}}
	require.NoError(p.lab, move.DriveGroup(p.Net, rig, group, func(s predict.GroupStep[stick]) {
		for _, b := range s.Bodies {
			place.Mut(s.World, b.Entity).X += stride * b.Input.X
		}
		also(s)
	}))
}

func TestAnothersInputReachesOnlyItsViewersAndOnlyIfTheGameSaysSo(t *testing.T) {
	for _, inputs := range []ecs.Component[stick]{held, {}} {
		heard := map[*peer]bool{}
		inLab(t, setup{link: slowLink, extra: func(p *peer) {
			p.driveProps(predict.Group[stick]{Inputs: inputs}, func(s predict.GroupStep[stick]) {
				for _, b := range s.Bodies {
					heard[p] = heard[p] || b.Input.X != 0
				}
			})
		}}, func(l *lab) {
			mate, stranger := l.join(), l.join()
			e := l.spawn(prop, mate)
			require.NoError(l, l.server.Server().SetNetworked(e, filter.Except(stranger.Me().ID)))
			l.spawn(prop, stranger)
			mate.push(stick{X: 1})
			l.run(3 * time.Second)
			assert.Equal(l, inputs == held, heard[l.me])
			assert.False(l, heard[stranger])
			if inputs == held {
				assert.EqualValues(l, 1, l.me.Stats().Corrections)
			}
		})
	}
}

func TestAnEntityPassesBetweenPredictedAndInterpolatedWithNoJump(t *testing.T) {
	near := false
	inLab(t, setup{link: slowLink, extra: func(p *peer) {
		group := predict.Group[stick]{Inputs: held, Predicts: func(ecs.Entity, bool) bool { return near }}
		p.driveProps(group, func(predict.GroupStep[stick]) {})
	}}, func(l *lab) {
		mate := l.join()
		l.spawn(prop, l.me)
		e := l.spawn(prop, mate)
		mate.push(stick{X: 1})
		l.me.push(stick{X: -1})
		l.run(time.Second)
		for _, near = range []bool{true, false, true} {
			assert.Less(l, largest(l.strides(e, time.Second)), 5*speed)
			assert.Equal(l, near, predict.Simulates(l.me.Net, l.me.View(), l.me.copyOf(e)))
			assert.Equal(l, near, l.me.draws(e).X > l.truth(e).X)
		}
		assert.Zero(l, l.me.Stats().Corrections)
	})
}

func TestStateOutsideTheRigIsRestoredForAReplay(t *testing.T) {
	var engine uint64 // the tick that it has reached
	saved, replays := map[int]uint64{}, 0
	group := predict.Group[stick]{Save: func(slot int) { saved[slot] = engine }, Restore: func(slot int) { engine = saved[slot] }}
	strict := false
	inLab(t, setup{link: slowLink, extra: func(p *peer) {
		p.driveProps(group, func(s predict.GroupStep[stick]) {
			if s.OnServer {
				return
			}
			if strict {
				require.Equal(p.lab, s.Tick-1, engine)
			}
			if strict && s.Replay {
				replays++
			}
			engine = s.Tick
		})
	}}, func(l *lab) {
		l.spawn(prop, l.me)
		ball := l.spawn(prop, nil)
		strict = true
		place.Set(l.server.World(), ball, vec{Y: math.Pi})
		l.run(time.Second)
		assert.Greater(l, replays, 5)
		assert.Equal(l, vec{Y: math.Pi}, l.me.holds(ball))
	})
}

func TestSnapDoesNotApplyBetweenPredictedAndInterpolated(t *testing.T) {
	near := false
	inLab(t, setup{link: slowLink, extra: func(p *peer) {
		group := predict.Group[stick]{Inputs: held, Predicts: func(ecs.Entity, bool) bool { return near }}
		rig := predict.Rig{For: prop.Tag(), State: []ecs.ID{place}, Snap: 1}
		require.NoError(p.lab, move.DriveGroup(p.Net, rig, group, func(s predict.GroupStep[stick]) {
			for _, b := range s.Bodies {
				place.Mut(s.World, b.Entity).X += stride * b.Input.X
			}
		}))
	}}, func(l *lab) {
		mate := l.join()
		e := l.spawn(prop, mate)
		mate.push(stick{X: 1})
		l.run(time.Second)
		for _, near = range []bool{true, false} {
			assert.Less(l, largest(l.strides(e, time.Second)), 5*speed)
		}
	})
}

func TestATeammatesPredictedSpawnIsNotThePlayersOwn(t *testing.T) {
	wrong := 0
	inLab(t, setup{link: slowLink, extra: func(p *peer) {
		p.driveProps(predict.Group[stick]{Inputs: held}, func(s predict.GroupStep[stick]) {
			for _, b := range s.Bodies {
				if key.Has(s.World, b.Entity) {
					if p == p.lab.me && (b.Owner == p.Me().ID || b.Input.X != 0) {
						wrong++
					}
				} else if b.Input.Fire > 0 && s.Tick%30 == 0 {
					if e, made := p.spawns.Spawn(s.World, b.Owner, shot{Tick: s.Tick}); made {
						place.Add(s.World, e)
						prop.Tag().Add(s.World, e)
					}
				}
			}
		})
	}}, func(l *lab) {
		mate := l.join()
		l.spawn(prop, mate)
		l.me.push(stick{X: 1})
		mate.push(stick{Fire: 1})
		l.run(2 * time.Second)
		assert.Zero(l, wrong)
	})
}

func TestAPlainStepGetsTheOwnerOfATeammatesPredictedSpawn(t *testing.T) {
	var predicted []predict.Step[stick]
	inLab(t, setup{link: slowLink, extra: func(p *peer) {
		p.onStep = func(s predict.Step[stick]) {
			if p == p.lab.me {
				predicted = append(predicted, s)
			}
		}
		p.driveProps(predict.Group[stick]{Inputs: held}, func(s predict.GroupStep[stick]) {
			for _, b := range s.Bodies {
				if b.Input.Y == 0 || s.Tick%30 != 0 {
					continue
				}
				if e, made := p.spawns.Spawn(s.World, b.Owner, shot{Tick: s.Tick}); made {
					place.Add(s.World, e)
					steps.Add(s.World, e)
					walker.Tag().Add(s.World, e)
				}
			}
		})
	}}, func(l *lab) {
		mate := l.join()
		l.spawn(prop, mate)
		l.me.push(stick{X: 1})
		mate.push(stick{Y: 1})
		l.run(2 * time.Second)
		require.NotEmpty(l, predicted)
		for _, s := range predicted {
			require.Equal(l, mate.Me().ID, s.Owner)
			require.Zero(l, s.Input)
		}
	})
}
