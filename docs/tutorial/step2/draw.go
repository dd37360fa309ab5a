package main

import (
	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
)

// A locator says where to draw an entity of the view, if it has a place.
type locator func(ecs.Entity) (Vec, bool)

// drawWalkers draws this player's walker as @, and the others as o.
func drawWalkers(game *facet.Net, where locator, field picture) {
	var mine ecs.Entity
	for e := range Walker.Tag().All(game.View()) {
		if game.Owner(game.View(), e) == game.Me().ID {
			mine = e
		} else if at, ok := where(e); ok {
			field.put(at, 'o')
		}
	}
	if at, ok := where(mine); ok {
		field.put(at, '@') // last, so that nobody covers it
	}
}
