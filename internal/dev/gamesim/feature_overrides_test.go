package gamesim

import (
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
)

// Clients override the writes and removals of a component, and keep its value in another.

var (
	mood     = ecs.NewComponent[gear]("mood")
	keptMood = ecs.NewComponent[gear]("kept mood")
)

func init() { register(joinOverrides, shareGear(mood, schema.Acked)) }

func joinOverrides(g *game) {
	newGearColumn(g, mood, 3).heldIn = keptMood
	g.newPerson = append(g.newPerson, func(p *person) {
		view := p.net.View()
		client.OverrideChanged(p.net.Client(), mood, func(e ecs.Entity, v gear) { keptMood.Set(view, e, v) })
		p.net.Client().OverrideRemoved(mood, func(e ecs.Entity) { keptMood.Remove(view, e) })
	})
	g.aspects = append(g.aspects, aspect{
		"the overridden mood",
		func(*thing, filter.Player) string { return "" },
		func(r replica) string { return text(mood.Get(r.view, r.entity)) },
	})
}
