package main

import (
	"bytes"
	"math"
)

const width, height = 16, 4

// Vec is a place on the field. X grows to the right, and Y downwards.
type Vec struct{ X, Y float64 }

// cell returns the middle of the cell that v is in, or of the nearest one on the field.
func (v Vec) cell() Vec {
	return Vec{math.Round(v.X), math.Round(v.Y)}.clamp()
}

// clamp returns the place on the field that is nearest to v.
func (v Vec) clamp() Vec {
	return Vec{min(max(v.X, 0), width-1), min(max(v.Y, 0), height-1)}
}

// A picture is the field as text, with one character for each cell.
type picture []byte

func newPicture() picture {
	row := append(bytes.Repeat([]byte{'.'}, width), '\n')
	return bytes.Repeat(row, height)
}

func (p picture) put(at Vec, symbol byte) {
	cell := at.cell()
	p[int(cell.Y)*(width+1)+int(cell.X)] = symbol
}
