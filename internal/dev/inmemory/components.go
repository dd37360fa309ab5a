package inmemory

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/pairs"
)

// Vec is a point in the plane.
type Vec struct{ X, Y float64 }

// Unit has a field to show and a field to hide.
type Unit struct {
	Level  int32
	Orders string
}

// The ids that tests share, each under the rules that it needs.
var (
	X        = ecs.NewComponent[int32]("x")
	Y        = ecs.NewComponent[int32]("y")
	Text     = ecs.NewComponent[string]("text")
	Position = ecs.NewComponent[Vec]("position")
	Soldier  = ecs.NewComponent[Unit]("soldier")
	Flag     = ecs.NewTag("flag")
	Likes    = pairs.NewRelation[int32]("likes")
)
