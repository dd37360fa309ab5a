package serverside

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
)

// OwnerID is the component that tells viewers who owns an entity. A Net adds it to every schema.
var OwnerID = ecs.NewComponent[filter.Player]("facet.owner")

// owners is the entities that have changed hands since the last send.
type owners struct {
	changed bitset.Marks
	words   bitset.Sparse
}

// publishOwners brings OwnerID up to date, just before a collect.
func (s *Side) publishOwners() {
	w, o := s.cfg.World, &s.owners
	o.words = o.changed.Drain(o.words[:0])
	for index := range o.words.All() {
		if !(*store.World)(w).InUse(index) {
			continue
		}
		e := ecs.Entity((*store.World)(w).At(index))
		owner := s.srv.Owner(e)
		s.renewWrites(s.byID[owner], e)
		switch {
		case s.cfg.HideOwners:
		case owner == 0:
			OwnerID.Remove(w, e)
		default:
			ecs.SetIfChanged(w, e, OwnerID, owner)
		}
	}
}
