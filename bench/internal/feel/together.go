package feel

import (
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
)

const (
	// Solids are discs, which touch at a distance of reach.
	reach     = 1
	runSpeed  = 6
	kickSpeed = 9
)

// inGroup returns the way to drive a match of solids. With alone, a client predicts only its own, and
// meets the others where it last heard of them.
func inGroup(alone bool) driving {
	return func(m *match, n *facet.Net) error {
		group := predict.Group[controls]{Inputs: held, Predicts: func(ecs.Entity, bool) bool { return !alone }}
		return input.DriveGroup(n, predict.Rig{For: solid, State: []ecs.ID{position, velocity}}, group, func(s predict.GroupStep[controls]) {
			touched := collide(s)
			if n != m.client {
				return
			}
			if touched && !s.Replay {
				m.touches = append(m.touches, s.Tick)
			}
			if m.onStep != nil {
				m.onStep(predict.Step[controls]{Replay: s.Replay})
			}
		})
	}
}

// collide moves runners, which push each other apart and kick balls, and reports whether any two touched.
func collide(s predict.GroupStep[controls]) (touched bool) {
	w, dt := s.World, s.Dt.Seconds()
	for _, b := range s.Bodies {
		v := velocity.Mut(w, b.Entity)
		*v = vec{0.97 * v.X, 0.97 * v.Y}
		if runner.Tag().Has(w, b.Entity) {
			*v = vec{runSpeed * b.Input.Stick.X, runSpeed * b.Input.Stick.Y}
		}
	}
	for _, b := range s.Bodies {
		at, v := position.Mut(w, b.Entity), velocity.Mut(w, b.Entity)
		for other := range runner.Tag().All(w) {
			from, _ := position.Get(w, other)
			gap := distance(from, *at)
			if other == b.Entity || gap >= reach || gap == 0 {
				continue
			}
			touched = true
			away := toward(from, *at)
			if runner.Tag().Has(w, b.Entity) {
				*at = vec{at.X + away.X*(reach-gap)/2, at.Y + away.Y*(reach-gap)/2}
			} else {
				*v = vec{kickSpeed * away.X, kickSpeed * away.Y}
			}
		}
		*at = vec{at.X + v.X*dt, at.Y + v.Y*dt}
	}
	return touched
}

// toward returns the direction from one place to another.
func toward(from, to vec) vec {
	gap := max(distance(from, to), 1e-9)
	return vec{(to.X - from.X) / gap, (to.Y - from.Y) / gap}
}

// spawnSolid returns a new solid in the server's world. It has no owner if owner is nil.
func (m *match) spawnSolid(kind *facet.Kind, owner *facet.Net, at vec) ecs.Entity {
	var player *facet.Player
	if owner != nil {
		player = m.server.Player(owner.Me().ID)
	}
	e := kind.Spawn(m.server, player)
	solid.Add(m.server.World(), e)
	position.Set(m.server.World(), e, at)
	return e
}

// chase steers the player at what it draws of a target, from now on.
func (m *match) chase(mine, target ecs.Entity) {
	m.client.OnClientTick(func(time.Duration) {
		from, _ := m.drawn.Get(mine)
		to, _ := m.drawn.Get(target)
		m.check(input.Set(m.client, controls{Stick: toward(from, to)}))
	})
}

// correctionsInAMinute requires that solids touch in at least so many of its ticks.
func (m *match) correctionsInAMinute(touches int) float64 {
	before := m.client.Stats().Corrections
	m.touches = nil
	m.run(time.Minute, nil)
	if len(m.touches) < touches {
		m.check(fmt.Errorf("solids touched in only %d ticks of a minute", len(m.touches)))
	}
	return float64(m.client.Stats().Corrections - before)
}

// follow presses against a teammate who turns every two seconds: once with both predicted, and once
// with only the player's own runner.
func follow(f *Figures) error {
	count := func(alone bool, corrections *float64) error {
		return playWith(inGroup(alone), facet.Config{}, badNetwork, func(m *match) {
			m.joinMate(inGroup(alone))
			if m.err != nil {
				return
			}
			mine := m.await(m.spawnSolid(runner, m.client, vec{}))
			theirs := m.await(m.spawnSolid(runner, m.mate, vec{X: 2}))
			m.mate.OnClientTick(func(time.Duration) {
				sides := [...]vec{{X: 0.5}, {Y: 0.5}, {X: -0.5}, {Y: -0.5}}
				m.check(input.Set(m.mate, controls{Stick: sides[m.mate.Tick()/(2*tickRate)%4]}))
			})
			m.chase(mine, theirs)
			m.run(settling, nil)
			*corrections = m.correctionsInAMinute(15 * tickRate)
		})
	}
	var together, alone float64
	err := errors.Join(count(false, &together), count(true, &alone))
	f.FollowRatio = together / alone
	return err
}

// dribble runs at a ball that lies still, and then after it.
func dribble(f *Figures) error {
	return playWith(inGroup(false), facet.Config{}, badNetwork, func(m *match) {
		mine := m.await(m.spawnSolid(runner, m.client, vec{}))
		target := m.await(m.spawnSolid(ball, nil, vec{X: 3, Y: 1}))
		rest, _ := m.drawn.Get(target)
		m.chase(mine, target)
		m.run(2*time.Second, func() {
			if at, _ := m.drawn.Get(target); at == rest && len(m.touches) > 0 {
				f.BallDelayTicks = float64(m.client.Tick() - m.touches[0] + 1)
			}
		})
		if len(m.touches) == 0 {
			m.check(errors.New("the ball was never touched"))
		}
		f.BallCorrections = m.correctionsInAMinute(30)
	})
}

// replayGroup is replay for a runner and nineteen balls.
func replayGroup(f *Figures) error {
	return playWith(inGroup(false), facet.Config{}, badNetwork, func(m *match) {
		for i := range 19 {
			m.spawnSolid(ball, nil, vec{X: float64(i), Y: 5})
		}
		f.GroupReplayAllocs = m.rewindAllocs(m.spawnSolid(runner, m.client, vec{}))
	})
}
