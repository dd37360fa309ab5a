// Package feel measures how a game that uses package predict feels over a bad network. Its functions
// must run in a testing/synctest bubble.
package feel

import (
	"context"
	"errors"
	"testing/synctest"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/bench/internal/tracks"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// Figures are the results. README.md in bench defines them.
type Figures struct {
	Corrections, LeadTicks, InputDelayTicks, MissedPercent float64
	ErrorRatio, ViewDelayMillis                            float64
	HitsPercent, PlainHitsPercent                          float64
	ReplayAllocs, GroupReplayAllocs                        float64
	FollowRatio, BallDelayTicks, BallCorrections           float64
}

// Measure plays one match for each group of figures.
func Measure(recording *tracks.Recording) (f Figures, err error) {
	err = errors.Join(steer(&f), watch(&f, recording), shoot(&f), replay(&f), follow(&f), dribble(&f), replayGroup(&f))
	return f, err
}

const (
	tickRate = 60
	tick     = time.Second / tickRate
	frame    = time.Second / 144
	// settling is the time that the clocks get before anything is measured.
	settling = 5 * time.Second
)

var badNetwork = transport.Conditions{Latency: 75 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.05}

type vec struct{ X, Y float64 }

type controls struct {
	Stick, Aim vec
	Shot       uint32 // its number, or 0
}

var (
	position = ecs.NewComponent[vec]("position")
	velocity = ecs.NewComponent[vec]("velocity")
	number   = ecs.NewComponent[uint32]("number")
	avatar   = facet.NewKind("avatar", position, velocity)
	actor    = facet.NewKind("actor", position, number)
	held     = ecs.NewComponent[controls]("held")
	solid    = ecs.NewTag("solid")
	runner   = facet.NewKind("runner", position, velocity)
	ball     = facet.NewKind("ball", position, velocity)
	input    = predict.NewInput[controls]("controls")
	shared   = schema.Must(
		schema.Share(position, schema.Acked), schema.Share(velocity, schema.Acked), schema.Share(number, schema.Once),
		schema.Share(held, schema.Acked), schema.Share(solid, schema.Reliable), runner.Entry(), ball.Entry(),
		avatar.Entry(), actor.Entry(), input.Entry(),
	)
)

// match is a dedicated server that ticks at 60 Hz, and one client that draws at 144 Hz.
type match struct {
	server, client *facet.Net
	mate           *facet.Net // a second client, which is updated with the server; or nil
	ln             *transport.Loopback
	touches        []uint64 // the ticks in which the client predicted that solids touch
	drawn          *predict.Smoothed[vec]
	past           *predict.Past[vec]
	// onStep runs after each of the client's steps. onIdle runs when its link has nothing more for
	// it, and onBusy whenever it turns to the link.
	onStep         func(predict.Step[controls])
	onIdle, onBusy func()

	nextTick, nextFrame time.Time
	err                 error
}

// driving gives one of a match's Nets its step.
type driving func(m *match, n *facet.Net) error

// play runs a script, in a match of avatars, once the clocks have settled.
func play(cfg facet.Config, conditions transport.Conditions, script func(*match)) error {
	return playWith(func(m *match, n *facet.Net) error {
		return input.Drive(n, predict.Rig{For: avatar.Tag(), State: []ecs.ID{position, velocity}}, m.step)
	}, cfg, conditions, script)
}

func playWith(drive driving, cfg facet.Config, conditions transport.Conditions, script func(*match)) (err error) {
	m := &match{nextTick: time.Now(), nextFrame: time.Now(), onIdle: func() {}, onBusy: func() {}}
	ln := transport.NewLoopback(transport.Limits{})
	m.ln = ln
	if m.server, err = facet.Serve(shared, cfg, ln); err != nil {
		return err
	}
	defer m.server.Close()
	if m.client, err = facet.New(shared, facet.Config{}); err != nil {
		return err
	}
	defer m.client.Close()
	for _, n := range []*facet.Net{m.server, m.client} {
		n.OnError(m.check)
		m.check(drive(m, n))
	}
	m.drawn, err = predict.Smooth(m.client, position)
	m.check(err)
	m.past, err = predict.Rewind(m.server, position, 0)
	m.check(err)
	m.client.OnDisconnect(m.check)
	m.check(m.client.BeginConnect(func(ctx context.Context, _, _ string) (transport.Conn, error) {
		conn, err := ln.Dial(ctx, "", "")
		if err == nil {
			conn, err = transport.Condition(conn, conditions, 1)
		}
		return watched{conn, m}, err
	}, facet.Join{}))
	m.run(settling, nil)
	if m.err == nil {
		script(m)
	}
	if m.mate != nil {
		m.mate.Close()
	}
	return m.err
}

// joinMate adds a second client, on a bad link of its own.
func (m *match) joinMate(drive driving) {
	mate, err := facet.New(shared, facet.Config{})
	m.check(err)
	if err != nil {
		return
	}
	m.mate = mate
	mate.OnError(m.check)
	m.check(drive(m, mate))
	m.check(mate.BeginConnect(func(ctx context.Context, _, _ string) (transport.Conn, error) {
		conn, err := m.ln.Dial(ctx, "", "")
		if err != nil {
			return nil, err
		}
		return transport.Condition(conn, badNetwork, 2)
	}, facet.Join{}))
	m.run(settling, nil)
}

type watched struct {
	transport.Conn
	m *match
}

func (w watched) Receive(ctx context.Context) (transport.Message, error) {
	w.m.onBusy()
	msg, err := w.Conn.Receive(ctx)
	if err != nil {
		w.m.onIdle()
	}
	return msg, err
}

func (w watched) SendDatagram(msg []byte) error {
	w.m.onBusy()
	return w.Conn.SendDatagram(msg)
}

func (m *match) check(err error) {
	if m.err == nil {
		m.err = err
	}
}

// step has momentum and walls, so that one wrong input leaves a lasting difference.
func (m *match) step(s predict.Step[controls]) {
	at := position.Mut(s.World, s.Entity)
	v := velocity.Mut(s.World, s.Entity)
	dt := s.Dt.Seconds()
	v.X, v.Y = 0.95*v.X+30*s.Input.Stick.X*dt, 0.95*v.Y+30*s.Input.Stick.Y*dt
	at.X, at.Y = max(-20, min(at.X+v.X*dt, 20)), max(-20, min(at.Y+v.Y*dt, 20))
	if m.onStep != nil && !s.OnServer {
		m.onStep(s)
	}
}

// run calls draw, unless it is nil, after each of the client's frames.
func (m *match) run(d time.Duration, draw func()) {
	for end := time.Now().Add(d); time.Now().Before(end) && m.err == nil; {
		n := m.client
		next := &m.nextFrame
		dt := frame
		if m.nextTick.Before(m.nextFrame) {
			n = m.server
			next = &m.nextTick
			dt = tick
		}
		time.Sleep(time.Until(*next))
		synctest.Wait()
		*next = next.Add(dt)
		m.check(n.Update(dt))
		if n == m.server && m.mate != nil {
			m.check(m.mate.Update(dt))
		}
		if n == m.client && draw != nil {
			draw()
		}
	}
}

// spawnAvatar returns the player's avatar in the server's world and in the client's.
func (m *match) spawnAvatar() (served, seen ecs.Entity) {
	served = avatar.Spawn(m.server, m.server.Player(m.client.Me().ID))
	return served, m.await(served)
}

func (m *match) await(served ecs.Entity) ecs.Entity {
	m.run(2*time.Second, nil)
	seen, ok := m.client.ViewEntity(m.server.Ref(m.server.World(), served))
	if !ok {
		m.check(errors.New("an entity did not reach the client"))
	}
	return seen
}
