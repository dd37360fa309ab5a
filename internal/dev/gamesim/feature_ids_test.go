package gamesim

import (
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/schema"
)

// Clients adopt entities of their own for things that have a custom or a global id.

var (
	site = ecs.NewComponent[int32]("site")
	// adoptedAs has, on a client, the id that an entity was adopted for.
	adoptedAs = ecs.NewComponent[int32]("adopted as")
)

func init() { register(joinIDs, schema.Share(site, schema.Once)) }

func joinIDs(g *game) {
	const globalIDs = 246
	sites, ids, globals := newColumn(g, site), map[*thing]int32{}, int32(0)
	g.newThing = append(g.newThing, func(t *thing) {
		switch srv := t.realm.net.Server(); {
		case g.oneIn(3):
			ids[t] = g.next()
			sites.set(t, ids[t])
			g.must(srv.SetCustom(t.entity, globalid.By(site)))
		case g.oneIn(4) && globals < globalIDs:
			g.logf("%v has global id %d", t, globals)
			ids[t] = globals
			g.must(srv.SetGlobal(t.entity, int(globals)))
			globals++
		}
	})

	adopted := g.counter("an entity is adopted")
	g.newPerson = append(g.newPerson, func(p *person) {
		adopt := func(id int32) (ecs.Entity, bool) {
			adopted()
			e := p.net.View().Spawn()
			scenery.Add(p.net.View(), e)
			adoptedAs.Set(p.net.View(), e, id)
			return e, true
		}
		client.HandleCustom(p.net.Client(), site, adopt)
		p.net.Client().HandleGlobal(func(id int) (ecs.Entity, bool) { return adopt(int32(id)) })
	})
	g.aspects = append(g.aspects, aspect{
		"the id",
		func(t *thing, _ filter.Player) string {
			id, ok := ids[t]
			return text(id, ok)
		},
		func(r replica) string { return text(adoptedAs.Get(r.view, r.entity)) },
	})
}
