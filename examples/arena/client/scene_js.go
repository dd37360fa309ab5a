package main

import (
	"math"
	"slices"
	"syscall/js"
	"time"

	"github.com/facet/facet/examples/arena/game"
)

const (
	beamLife   = 300 * time.Millisecond
	maxBeams   = 256 // a hidden tab draws none, and must not collect them
	fogDensity = 4   // pixels to a metre; the browser blurs it as it scales it up
)

var teamColour = [2]string{"#4cc9f0", "#ff7a68"}

type beam struct {
	game.Shot
	fired time.Time
}

// A scene is three canvases: the floor, which is drawn once, what moves on it, and the fog.
type scene struct {
	actors, fog canvas
	beams       []beam
}

func newScene() *scene {
	s := &scene{fog: fit("fog", fogDensity)}
	resize := func(js.Value) {
		density := byID("stage").Get("clientWidth").Float() * window.Get("devicePixelRatio").Float() / game.Width
		drawFloor(fit("floor", density))
		s.actors = fit("actors", density)
	}
	resize(js.Undefined())
	on(window, "resize", resize)
	return s
}

func (s *scene) addShot(shot game.Shot) {
	if len(s.beams) < maxBeams {
		s.beams = append(s.beams, beam{shot, time.Now()})
	}
}

func (s *scene) draw(fighters []game.Fighter, ours game.Team) {
	s.actors.whole("clearRect")
	s.beams = slices.DeleteFunc(s.beams, func(b beam) bool { return time.Since(b.fired) >= beamLife })
	for _, b := range s.beams {
		drawBeam(s.actors, b)
	}
	for _, f := range fighters {
		drawFighter(s.actors, f)
	}

	// The fog only shows where the team's sight ends. It guards nothing: the server keeps back the rest.
	s.fog.Set("globalCompositeOperation", "copy")
	s.fog.Set("fillStyle", "#050814c4")
	s.fog.whole("fillRect")
	s.fog.Set("globalCompositeOperation", "destination-out")
	for _, f := range fighters {
		if f.Team == ours {
			s.fog.glow(f.At, game.Sight-2, game.Sight+0.5, "#000000", "ff")
		}
	}
}

func drawFloor(c canvas) {
	c.Set("fillStyle", "#1b2544")
	c.whole("fillRect")
	for d := -game.Width / 2; d <= game.Width/2; d += 1.5 {
		c.line(game.Vec{X: d, Y: -game.Height}, game.Vec{X: d, Y: game.Height}, 0.04, "#2a3762")
		c.line(game.Vec{X: -game.Width, Y: d}, game.Vec{X: game.Width, Y: d}, 0.04, "#2a3762")
	}
	c.line(game.Vec{Y: -game.Height}, game.Vec{Y: game.Height}, 0.1, "#3a4b85")
	c.arc(game.Vec{}, 4.5, 0, 1, 0.1, "#3a4b85")
	for team, colour := range teamColour {
		home := game.Team(team).Home()
		c.glow(home, 0, 10, colour, "40")
		for dash := 0.0; dash < 16; dash++ {
			c.arc(home, 3, dash/16, (dash+0.55)/16, 0.1, colour+"b0")
		}
	}
	for _, p := range game.Pillars {
		c.glow(p.At.Add(game.Vec{X: 0.25, Y: 0.4}), p.Radius*0.8, p.Radius+0.7, "#050814", "d0")
		c.disc(p.At, p.Radius, "#44558f")
		c.disc(p.At, p.Radius-0.22, "#323f70")
		c.arc(p.At, p.Radius-0.05, -0.33, 0.08, 0.1, "#8fa3e8")
		c.arc(p.At, p.Radius*0.4, 0, 1, 0.06, "#5a6db0")
	}
}

func drawFighter(c canvas, f game.Fighter) {
	colour := teamColour[f.Team]
	if f.Health == 0 {
		for _, arm := range []game.Vec{{X: 0.35, Y: 0.35}, {X: 0.35, Y: -0.35}} {
			c.line(f.At.Sub(arm), f.At.Add(arm), 0.18, colour+"90")
		}
		return
	}
	c.glow(f.At, 0, 1.9, colour, "60")
	c.line(f.At, f.At.Add(f.Facing.Unit()), 0.26, "#eef3ff")
	c.disc(f.At, game.Radius, colour)
	core := "#101730"
	if f.Mine {
		core = "#ffffff"
	}
	c.disc(f.At, 0.26, core)
	for i := 0.0; i < float64(f.Health); i++ {
		c.arc(f.At, game.Radius+0.22, (i+0.12)/game.MaxHealth, (i+0.88)/game.MaxHealth, 0.09, colour)
	}
}

func drawBeam(c canvas, b beam) {
	age, colour := min(float64(time.Since(b.fired))/float64(beamLife), 1), teamColour[b.Team]
	c.Set("globalAlpha", 1-age*age)
	c.line(b.From, b.To, 0.4*(1-age)+0.05, colour+"70")
	c.line(b.From, b.To, 0.08, "#ffffff")
	c.glow(b.To, 0, 0.7, colour, "ff")
	if b.Hit {
		for i := range 7 {
			y, x := math.Sincos(b.From.X + float64(i)*2*math.Pi/7)
			way := game.Vec{X: x, Y: y}
			c.line(b.To.Add(way.Scale(0.3+1.2*age)), b.To.Add(way.Scale(0.7+1.1*age)), 0.08, "#ffe9a8")
		}
	}
	c.Set("globalAlpha", 1)
}
