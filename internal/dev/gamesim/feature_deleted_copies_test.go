package gamesim

import (
	"slices"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
)

// Clients delete their copies, between updates and in the middle of a frame. Each is back, whole,
// once the server has changed it.

var (
	// The server changes one of these to bring a copy back.
	streamPulse = ecs.NewComponent[int32]("stream pulse")
	ackedPulse  = ecs.NewComponent[int32]("acked pulse")
	// doomed marks a copy that the next hook or observer to meet it deletes.
	doomed = ecs.NewTag("doomed")
)

func init() {
	register(joinDeletedCopies, schema.Share(streamPulse, schema.Reliable), schema.Share(ackedPulse, schema.Acked))
}

func joinDeletedCopies(g *game) {
	pulses := []*column[int32]{newColumn(g, streamPulse), newColumn(g, ackedPulse)}
	g.newThing = append(g.newThing, func(t *thing) {
		for _, pulse := range pulses {
			pulse.set(t, 0)
		}
	})

	var deleted []string // labels
	remove := func(r replica) {
		g.logf("%v is deleted", r)
		deleted = append(deleted, r.label)
		r.person.lacksCopies = true
		r.view.Delete(r.entity)
	}
	g.replicaAction("delete a copy", 4, func(r replica) bool {
		if g.oneIn(2) { // what returns is the server's, whatever the client did to its copy
			score.Set(r.view, r.entity, -1)
			flagged.Remove(r.view, r.entity)
			pouch.Remove(r.view, r.entity)
		}
		remove(r)
		return true
	})
	g.replicaAction("doom a copy", 4, func(r replica) bool { return doomed.Add(r.view, r.entity) })

	inFrame := g.counter("a copy is deleted while a buffer is applied")
	g.newPerson = append(g.newPerson, func(p *person) {
		view := p.net.View()
		meet := func(e ecs.Entity) {
			if doomed.Has(view, e) {
				inFrame()
				remove(replica{p, view, e, labelOf(view, e)})
			}
		}
		engine.OnSet(view, func(e ecs.Entity, _ gear) { meet(e) })
		gun.OnSet(view, func(e ecs.Entity, _ gear) { meet(e) })
		armour.OnRemove(view, func(e ecs.Entity, _ gear) { meet(e) })
		client.OnChanged(p.net.Client(), spot, func(e ecs.Entity, _ place) { meet(e) })
		p.net.Client().OnRemoved(diary, meet)
		p.net.Client().OnPairRemoved(likes, func(e, _ ecs.Entity) { meet(e) })
	})

	g.settling = append(g.settling, func() {
		for _, p := range g.people {
			for e := range doomed.All(p.net.View()) {
				doomed.Remove(p.net.View(), e)
			}
		}
		for _, r := range g.realms {
			for _, t := range r.things {
				if slices.Contains(deleted, t.label) {
					pickOne(g, pulses).set(t, g.next())
				}
			}
		}
		deleted = nil
	})
}
