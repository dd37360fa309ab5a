package main

import (
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/facet/facet/examples/arena/game"
)

const (
	beamLife   = 300 * time.Millisecond
	maxBeams   = 256 // a hidden tab draws none, and must not collect them
	fogDensity = 4   // pixels to a metre; scaling it up blurs it
	bodyGlow   = 1.9 // metres
)

var (
	teamColour = [2]color.NRGBA{rgb(0x4cc9f0), rgb(0xff7a68)}
	night      = rgb(0x050814)
	white      = rgb(0xffffff)

	shadow = newGlow(0.55)
	sight  = newGlow((game.Sight - 2) / (game.Sight + 0.5))
)

type beam struct {
	game.Shot
	fired time.Time
}

// A look is all that tells one fighter's sprite from another's.
type look struct {
	team   game.Team
	health uint8
	mine   bool
}

// A scene draws the field. The floor and the fighters' bodies are drawn once for each size of screen.
type scene struct {
	floor, fog pen
	bodies     map[look]pen
	beams      []beam
}

func newScene() *scene {
	fog := newLayer(game.Width+2, game.Height+2, fogDensity) // its blurred rim is off the screen
	fog.blend = ebiten.BlendDestinationOut
	return &scene{fog: fog}
}

func (s *scene) addShot(shot game.Shot) {
	if len(s.beams) < maxBeams {
		s.beams = append(s.beams, beam{shot, time.Now()})
	}
}

func (s *scene) draw(screen *ebiten.Image, fighters []game.Fighter, ours game.Team) {
	p := pen{image: screen, density: sizeOf(screen).X / game.Width}
	if p.density != s.floor.density {
		s.floor = newFloor(p.density)
		s.bodies = map[look]pen{}
	}
	screen.DrawImage(s.floor.image, &ebiten.DrawImageOptions{Blend: ebiten.BlendCopy})

	s.beams = slices.DeleteFunc(s.beams, func(b beam) bool { return time.Since(b.fired) >= beamLife })
	for _, b := range s.beams {
		drawBeam(p, b)
	}
	for _, f := range fighters {
		s.drawFighter(p, f)
	}

	// The fog only shows where the team's sight ends. It guards nothing: the server keeps back the rest.
	s.fog.image.Fill(faded(night, 0.77))
	for _, f := range fighters {
		if f.Team == ours {
			s.fog.glow(sight, f.At, game.Sight+0.5, white)
		}
	}
	p.paste(s.fog, game.Vec{})
}

func (s *scene) drawFighter(p pen, f game.Fighter) {
	if f.Health == 0 {
		for _, arm := range []game.Vec{{X: 0.4, Y: 0.4}, {X: 0.4, Y: -0.4}} {
			p.line(f.At.Sub(arm), f.At.Add(arm), 0.18, faded(teamColour[f.Team], 0.56))
		}
		return
	}
	l := look{f.Team, f.Health, f.Mine}
	if _, ok := s.bodies[l]; !ok {
		s.bodies[l] = newBody(l, p.density)
	}
	p.line(f.At, f.At.Add(f.Facing.Unit().Scale(1.1)), 0.26, rgb(0xeef3ff))
	p.paste(s.bodies[l], f.At)
}

func newFloor(density float64) pen {
	p := newLayer(game.Width, game.Height, density)
	p.image.Fill(rgb(0x1b2544))
	grid, marking := rgb(0x2a3762), rgb(0x3a4b85)
	for d := -game.Width / 2; d <= game.Width/2; d += 1.5 {
		p.line(game.Vec{X: d, Y: -game.Height}, game.Vec{X: d, Y: game.Height}, 0.05, grid)
		p.line(game.Vec{X: -game.Width, Y: d}, game.Vec{X: game.Width, Y: d}, 0.05, grid)
	}
	p.line(game.Vec{Y: -game.Height}, game.Vec{Y: game.Height}, 0.1, marking)

	// Stamps come first, as each change between them and anti-aliased shapes copies the image.
	for team, colour := range teamColour {
		p.glow(halo, game.Team(team).Home(), 10, faded(colour, 0.25))
	}
	for _, pillar := range game.Pillars {
		p.glow(shadow, pillar.At.Add(game.Vec{X: 0.25, Y: 0.4}), pillar.Radius+0.7, faded(night, 0.8))
	}
	p.arc(game.Vec{}, 4.5, 0, 1, 0.1, marking)
	for team, colour := range teamColour {
		for dash := 0.0; dash < 16; dash++ {
			p.arc(game.Team(team).Home(), 3, dash/16, (dash+0.55)/16, 0.1, faded(colour, 0.7))
		}
	}
	for _, pillar := range game.Pillars {
		p.disc(pillar.At, pillar.Radius, rgb(0x44558f))
		p.disc(pillar.At, pillar.Radius-0.22, rgb(0x323f70))
		p.arc(pillar.At, pillar.Radius-0.05, -0.33, 0.08, 0.1, rgb(0x8fa3e8))
		p.arc(pillar.At, pillar.Radius*0.4, 0, 1, 0.06, rgb(0x5a6db0))
	}
	return p
}

func newBody(l look, density float64) pen {
	p := newLayer(2*bodyGlow, 2*bodyGlow, density)
	colour := teamColour[l.team]
	core := rgb(0x101730)
	if l.mine {
		core = white
	}
	var middle game.Vec
	p.glow(halo, middle, bodyGlow, faded(colour, 0.38))
	p.disc(middle, game.Radius, colour)
	p.disc(middle, 0.26, core)
	for i := 0.0; i < float64(l.health); i++ {
		p.arc(middle, game.Radius+0.22, (i+0.12)/game.MaxHealth, (i+0.88)/game.MaxHealth, 0.09, colour)
	}
	return p
}

func drawBeam(p pen, b beam) {
	age := min(float64(time.Since(b.fired))/float64(beamLife), 1)
	colour := teamColour[b.Team]
	opacity := 1 - age*age
	p.line(b.From, b.To, 0.4*(1-age)+0.05, faded(colour, 0.44*opacity))
	p.line(b.From, b.To, 0.08, faded(white, opacity))
	p.glow(halo, b.To, 0.7, faded(colour, opacity))
	if b.Hit {
		for i := range 7 {
			y, x := math.Sincos(b.From.X + float64(i)*2*math.Pi/7)
			way := game.Vec{X: x, Y: y}
			p.line(b.To.Add(way.Scale(0.3+1.2*age)), b.To.Add(way.Scale(0.7+1.1*age)), 0.08, faded(rgb(0xffe9a8), opacity))
		}
	}
}
