package gamesim

import (
	"maps"

	"github.com/facet/facet"
	"github.com/facet/facet/predict"
)

// The server teleports things, and every client reads a component at the drawn time.

func init() { register(joinDrawnTime) }

func joinDrawnTime(g *game) {
	delayed := map[*facet.Net]*predict.Delayed[gear]{}
	g.newPerson = append(g.newPerson, func(p *person) {
		engines, err := predict.Delay(p.net, engine)
		g.must(err)
		delayed[p.net] = engines
	})
	g.thingAction("teleport", 1, func(t *thing) bool {
		g.logf("%v is teleported", t)
		predict.Teleport(t.realm.net, t.entity)
		return true
	})
	g.awaited = append(g.awaited, func() string {
		for _, p := range g.people {
			if !maps.Equal(maps.Collect(delayed[p.net].All()), maps.Collect(engine.All(p.net.View()))) {
				return "the drawn time to reach View's engines"
			}
		}
		return ""
	})
}
