package main

import "github.com/facet/facet"

// Direction is the way that a player wants to go. X and Y are each -1, 0 or 1.
type Direction struct{ X, Y int8 }

var headings = map[byte]Direction{'w': {Y: -1}, 'a': {X: -1}, 's': {Y: 1}, 'd': {X: 1}, ' ': {}}

// handleKey steers, if a key was pressed.
func handleKey(game *facet.Net) {
	if heading, ok := headings[nextKey()]; ok {
		steer(game, heading)
	}
}

// walk returns where a walker is after some seconds, at ten cells a second.
func walk(from Vec, heading Direction, seconds float64) Vec {
	// A cheat could send a heading of 100, so only -1 to 1 counts.
	x := float64(min(max(heading.X, -1), 1))
	y := float64(min(max(heading.Y, -1), 1))
	distance := 10 * seconds
	return Vec{from.X + x*distance, from.Y + y*distance}.clamp()
}
