package facet

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
)

// Ref returns the name by which the other end knows an entity of w, which is World or View, or 0.
func (n *Net) Ref(w *ecs.World, e ecs.Entity) globalid.Ref {
	switch w {
	case n.cfg.World:
		return n.host.srv.Ref(e)
	case n.cfg.View:
		ref, _ := n.guest.client.GetServerEntity(e)
		return ref
	}
	return 0
}

// ViewEntity returns the entity of View that a Ref from the server names.
func (n *Net) ViewEntity(r globalid.Ref) (ecs.Entity, bool) { return n.guest.client.GetClientEntity(r) }

// Resolve returns the entity of World that a Ref from a player names, if that player sees it.
func (n *Net) Resolve(from *Player, r globalid.Ref) (ecs.Entity, bool) {
	e, ok := n.host.srv.Resolve(from.id, r)
	if !ok {
		n.host.stats.Refused.Refs++
	}
	return e, ok
}
