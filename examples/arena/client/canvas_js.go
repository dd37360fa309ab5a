package main

import (
	"math"
	"syscall/js"

	"github.com/facet/facet/examples/arena/game"
)

// A canvas is a 2D context that is measured as the field is.
type canvas struct{ js.Value }

// fit clears the canvas with this id, and gives it so many pixels to a metre.
func fit(id string, density float64) canvas {
	e := byID(id)
	e.Set("width", math.Round(game.Width*density))
	e.Set("height", math.Round(game.Height*density))
	c := canvas{e.Call("getContext", "2d")}
	c.Call("setTransform", density, 0, 0, density, game.Width/2*density, game.Height/2*density)
	c.Set("lineCap", "round")
	return c
}

// whole calls fillRect or clearRect on all of the field.
func (c canvas) whole(method string) {
	c.Call(method, -game.Width/2, -game.Height/2, game.Width, game.Height)
}

func (c canvas) disc(at game.Vec, radius float64, colour string) {
	c.Set("fillStyle", colour)
	c.Call("beginPath")
	c.Call("arc", at.X, at.Y, radius, 0, 2*math.Pi)
	c.Call("fill")
}

// glow is a disc of a #rrggbb colour, which fades from alpha at inner to nothing at outer.
func (c canvas) glow(at game.Vec, inner, outer float64, colour, alpha string) {
	fade := c.Call("createRadialGradient", at.X, at.Y, inner, at.X, at.Y, outer)
	fade.Call("addColorStop", 0, colour+alpha)
	fade.Call("addColorStop", 1, colour+"00")
	c.Set("fillStyle", fade)
	c.Call("fillRect", at.X-outer, at.Y-outer, 2*outer, 2*outer)
}

// arc draws part of a ring, between two fractions of a turn clockwise from the top.
func (c canvas) arc(at game.Vec, radius, from, to, width float64, colour string) {
	c.Call("beginPath")
	c.Call("arc", at.X, at.Y, radius, (from-0.25)*2*math.Pi, (to-0.25)*2*math.Pi)
	c.stroke(width, colour)
}

func (c canvas) line(from, to game.Vec, width float64, colour string) {
	c.Call("beginPath")
	c.Call("moveTo", from.X, from.Y)
	c.Call("lineTo", to.X, to.Y)
	c.stroke(width, colour)
}

func (c canvas) stroke(width float64, colour string) {
	c.Set("lineWidth", width)
	c.Set("strokeStyle", colour)
	c.Call("stroke")
}
