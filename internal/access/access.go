// Package access lets Facet's higher packages reach into its lower ones without widening the public
// API. A public type embeds a Point, whose only method is unexported.
package access

// Point holds what Of returns.
type Point[T any] struct{ inside T }

// NewPoint returns a Point of inside.
func NewPoint[T any](inside T) Point[T] { return Point[T]{inside} }

func (p Point[T]) open() T { return p.inside }

// Of returns what the Point in a public value holds.
func Of[T any](public interface{ open() T }) T { return public.open() }
