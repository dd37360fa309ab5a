package game

import (
	"errors"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
)

const maxEarlyShots = 256

// A Player is the client's side of the game: controls go in, and things to draw come out.
type Player struct {
	net      *facet.Net
	position *predict.Smoothed[Vec]
	facing   *predict.Smoothed[Vec]
}

// A Fighter is one that the player sees, as it should be drawn now.
type Fighter struct {
	Badge
	Entity     ecs.Entity
	At, Facing Vec
	Health     uint8
	Mine       bool
}

// NewPlayer sets n up as a client. onShot gets the player's own shots at once, and others' when they are due.
func NewPlayer(n *facet.Net, onShot func(Shot)) (*Player, error) {
	p := &Player{net: n}
	var positionErr, facingErr error
	p.position, positionErr = predict.Smooth(n, position)
	p.facing, facingErr = predict.Smooth(n, facing)

	// Others are drawn a little in the past, so their shots wait for the view to reach them.
	var early []Shot
	shot.Receive(n, func(s Shot) {
		if len(early) < maxEarlyShots {
			early = append(early, s)
		}
	})
	n.OnClientTick(func(time.Duration) {
		for ; len(early) > 0 && float64(early[0].Tick) <= n.ViewTick(); early = early[1:] {
			onShot(early[0])
		}
	})
	n.OnConnect(func() { early = nil }) // another server has other ticks
	n.OnReconnect(func(bool) { early = nil })

	return p, errors.Join(positionErr, facingErr, controls.Drive(n, rig, func(s predict.Step[Controls]) {
		if step(s) && !s.Replay {
			beam, _ := trace(s, p.position.Get)
			onShot(beam)
		}
	}))
}

// Control sets the controls for the coming ticks.
func (p *Player) Control(c Controls) error { return controls.Set(p.net, c) }

// Fighters returns those in view: the player's own as predicted, and the rest interpolated.
func (p *Player) Fighters() (all []Fighter) {
	view := p.net.View()
	for e, b := range badge.All(view) {
		if at, ok := p.position.Get(e); ok {
			f := Fighter{Badge: b, Entity: e, At: at, Mine: p.net.Owner(view, e) == p.net.Me().ID}
			f.Facing, _ = p.facing.Get(e)
			f.Health, _ = health.Get(view, e)
			all = append(all, f)
		}
	}
	return all
}

// Score returns each team's points in this round.
func (p *Player) Score() [2]uint16 {
	for _, points := range score.All(p.net.View()) {
		return points
	}
	return [2]uint16{}
}
