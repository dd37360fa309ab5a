package facet

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/store"
)

// ownerID tells viewers who owns an entity. Net adds it to every schema.
var ownerID = ecs.NewComponent[filter.Player]("facet.owner")

// Owner returns who owns an entity of w, which is World or View, or 0 for the server. Under
// Config.HideOwners, View knows only the local player's own.
func (n *Net) Owner(w *ecs.World, e ecs.Entity) filter.Player {
	switch {
	case w == n.cfg.World:
		return n.host.srv.Owner(e)
	case w == n.cfg.View && n.guest.client.Owns(e):
		return n.guest.me.ID
	}
	owner, _ := ownerID.Get(w, e)
	return owner
}

func (h *host) noteHandover(e store.Entity) {
	*h.authority.handedAt.At(e.Index()) = h.inside.Seq()
	h.handedOver.Add(e.Index())
}

func (h *host) publishOwners() {
	w := h.net.cfg.World
	h.words = h.handedOver.Drain(h.words[:0])
	for index := range h.words.All() {
		if !(*store.World)(w).InUse(index) {
			continue
		}
		e := ecs.Entity((*store.World)(w).At(index))
		owner := h.srv.Owner(e)
		switch h.renewWrites(h.byID[owner], e); {
		case h.net.cfg.HideOwners:
		case owner == 0:
			ownerID.Remove(w, e)
		default:
			ecs.SetIfChanged(w, e, ownerID, owner)
		}
	}
}
