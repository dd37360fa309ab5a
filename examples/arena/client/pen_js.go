package main

import (
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/facet/facet/examples/arena/game"
)

// White sprites, which a pen stretches and tints.
var (
	halo = newGlow(0)
	bar  = newMask(32, 6, func(at game.Vec) float64 { return (0.8 - math.Abs(at.Y)) * 4 })
)

// newMask makes a white sprite from its opacity at each place, where its edges are at -1 and 1.
func newMask(width, height int, opacity func(at game.Vec) float64) *ebiten.Image {
	mask := image.NewAlpha(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			at := game.Vec{X: float64(2*x+1)/float64(width) - 1, Y: float64(2*y+1)/float64(height) - 1}
			mask.SetAlpha(x, y, color.Alpha{A: uint8(255 * min(max(opacity(at), 0), 1))})
		}
	}
	return ebiten.NewImageFromImage(mask)
}

// newGlow makes a disc that is solid out to a fraction of its radius, and fades from there.
func newGlow(solid float64) *ebiten.Image {
	return newMask(64, 64, func(at game.Vec) float64 { return (1 - at.Len()) / (1 - solid) })
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(float64(c.A) * opacity)
	return c
}

// A pen draws on an image in metres from its middle.
type pen struct {
	image   *ebiten.Image
	density float64      // pixels to a metre
	blend   ebiten.Blend // for stamps
}

// newLayer returns a pen for a new, clear image of a size in metres.
func newLayer(width, height, density float64) pen {
	return pen{image: ebiten.NewImage(int(math.Ceil(width*density)), int(math.Ceil(height*density))), density: density}
}

func sizeOf(img *ebiten.Image) game.Vec {
	return game.Vec{X: float64(img.Bounds().Dx()), Y: float64(img.Bounds().Dy())}
}

func (p pen) pixel(at game.Vec) game.Vec { return at.Scale(p.density).Add(sizeOf(p.image).Scale(0.5)) }

// stamp draws a sprite centred on at, stretched to size, turned by angle radians, and tinted.
func (p pen) stamp(sprite *ebiten.Image, at, size game.Vec, angle float64, tint color.Color) {
	op := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear, Blend: p.blend}
	from, to := sizeOf(sprite), p.pixel(at)
	op.GeoM.Translate(-from.X/2, -from.Y/2)
	op.GeoM.Scale(size.X*p.density/from.X, size.Y*p.density/from.Y)
	op.GeoM.Rotate(angle)
	op.GeoM.Translate(to.X, to.Y)
	op.ColorScale.ScaleWithColor(tint)
	p.image.DrawImage(sprite, &op)
}

func (p pen) paste(layer pen, at game.Vec) {
	p.stamp(layer.image, at, sizeOf(layer.image).Scale(1/layer.density), 0, color.White)
}

func (p pen) glow(sprite *ebiten.Image, at game.Vec, radius float64, c color.Color) {
	p.stamp(sprite, at, game.Vec{X: 2 * radius, Y: 2 * radius}, 0, c)
}

func (p pen) line(from, to game.Vec, width float64, c color.Color) {
	way := to.Sub(from)
	size := game.Vec{X: way.Len(), Y: width * 1.5} // a third of the bar is its clear margin
	p.stamp(bar, from.Add(way.Scale(0.5)), size, math.Atan2(way.Y, way.X), c)
}

// disc is slow, as arc is, for it is anti-aliased. Keep both to layers that are drawn once.
func (p pen) disc(at game.Vec, radius float64, c color.Color) {
	at = p.pixel(at)
	vector.DrawFilledCircle(p.image, float32(at.X), float32(at.Y), float32(radius*p.density), c, true)
}

// arc draws part of a ring, between two fractions of a turn clockwise from the top.
func (p pen) arc(at game.Vec, radius, from, to, width float64, c color.NRGBA) {
	at = p.pixel(at)
	angle := func(turn float64) float32 { return float32((turn - 0.25) * 2 * math.Pi) }
	var path vector.Path
	path.Arc(float32(at.X), float32(at.Y), float32(radius*p.density), angle(from), angle(to), vector.Clockwise)
	vertices, indices := path.AppendVerticesAndIndicesForStroke(nil, nil, &vector.StrokeOptions{Width: float32(width * p.density)})
	for i := range vertices {
		v := &vertices[i]
		v.SrcX, v.SrcY = 16, 3 // the bar's solid middle
		v.ColorR, v.ColorG, v.ColorB, v.ColorA = float32(c.R)/255, float32(c.G)/255, float32(c.B)/255, float32(c.A)/255
	}
	p.image.DrawTriangles(vertices, indices, bar, &ebiten.DrawTrianglesOptions{AntiAlias: true})
}
