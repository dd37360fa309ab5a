package main

import (
	"syscall/js"

	"github.com/facet/facet/examples/arena/game"
)

// headings goes by the keys' places, so it suits any layout.
var headings = map[string]game.Vec{
	"KeyW": {Y: -1}, "KeyA": {X: -1}, "KeyS": {Y: 1}, "KeyD": {X: 1},
	"ArrowUp": {Y: -1}, "ArrowLeft": {X: -1}, "ArrowDown": {Y: 1}, "ArrowRight": {X: 1},
}

// controls follows the keyboard and the mouse by the page's events, as the engine's input changes only with frames.
type controls struct {
	held    map[string]bool
	pointer game.Vec
	firing  bool
	clicked bool // since the last tick, so that a click between two of them still fires
}

func newControls() *controls {
	c := &controls{held: map[string]bool{}}
	stage := byID("stage")
	on(window, "keydown", func(event js.Value) {
		if !event.Get("target").Call("matches", "#name, #say").Bool() {
			c.held[event.Get("code").String()] = true
		}
	})
	on(window, "keyup", func(event js.Value) { delete(c.held, event.Get("code").String()) })
	point := func(event js.Value) {
		box := stage.Call("getBoundingClientRect")
		c.pointer.X = ((event.Get("clientX").Float()-box.Get("x").Float())/box.Get("width").Float() - 0.5) * game.Width
		c.pointer.Y = ((event.Get("clientY").Float()-box.Get("y").Float())/box.Get("height").Float() - 0.5) * game.Height
	}
	on(window, "pointermove", point)
	on(stage, "pointerdown", func(event js.Value) {
		point(event)
		c.firing = true
		c.clicked = true
	})
	on(window, "pointerup", func(js.Value) { c.firing = false })
	on(window, "blur", func(js.Value) { c.release() })
	return c
}

// release lets go of everything, for when the page will not hear the keys come up.
func (c *controls) release() {
	clear(c.held)
	c.firing = false
}

// take returns one tick's controls for a fighter that is drawn at from.
func (c *controls) take(from game.Vec) game.Controls {
	in := game.Controls{Aim: c.pointer.Sub(from), Fire: c.firing || c.clicked}
	c.clicked = false
	for key := range c.held {
		in.Move = in.Move.Add(headings[key])
	}
	return in
}
