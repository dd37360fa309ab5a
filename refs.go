package facet

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/session/serverside"
)

// Ref returns the name by which the other end knows an entity of w, which is World or View, or 0.
func (n *Net) Ref(w *ecs.World, e ecs.Entity) globalid.Ref {
	switch w {
	case n.cfg.World:
		return n.replicator.Ref(e)
	case n.cfg.View:
		ref, _ := n.Client().GetServerEntity(e)
		return ref
	}
	return 0
}

// ViewEntity returns the entity of View that a Ref from the server names.
func (n *Net) ViewEntity(r globalid.Ref) (ecs.Entity, bool) { return n.Client().GetClientEntity(r) }

// Resolve returns the entity of World that a Ref from a player names, if that player sees it.
func (n *Net) Resolve(from *Player, r globalid.Ref) (ecs.Entity, bool) {
	return n.server.Resolve(from.state(), r)
}

// Owner returns who owns an entity of w, which is World or View, or 0 for the server. Under
// Config.HideOwners, View knows only the local player's own.
func (n *Net) Owner(w *ecs.World, e ecs.Entity) filter.Player {
	switch {
	case w == n.cfg.World:
		return n.replicator.Owner(e)
	case w == n.cfg.View && n.Client().Owns(e):
		return n.Me().ID
	}
	owner, _ := serverside.OwnerID.Get(w, e)
	return owner
}
