package server

import (
	"fmt"

	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/identity"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
)

// name is how clients are to identify an entity when it appears.
type name struct {
	global uint8 // the id plus 1, or 0
	custom identity.Rule
}

// names knows what entities are called on the wire: their generations, and their global and custom
// ids. It implements wire.Entities.
type names struct {
	world   *store.World
	catalog *catalog.Catalog

	named   map[uint32]name // by entity index
	globals [wire.MaxGlobal + 1]store.Entity
}

// set names the entity at row. The zero name takes its ids away.
func (ns *names) set(row uint32, to name) {
	if old := ns.named[row].global; old != 0 {
		ns.globals[old-1] = 0
	}
	if to == (name{}) {
		delete(ns.named, row)
		return
	}
	if to.global != 0 {
		ns.globals[to.global-1] = ns.world.At(row)
	}
	if ns.named == nil {
		ns.named = map[uint32]name{}
	}
	ns.named[row] = to
}

// customNumber returns the rule as wire.Identity holds it.
func (ns *names) customNumber(rule identity.Rule) (uint32, error) {
	if rule.Resolver != nil {
		n, ok := ns.catalog.CustomNumber((*globalid.CustomID)(rule.Resolver))
		if !ok {
			return 0, fmt.Errorf("custom id %q: %w: call RegisterCustomID first", rule.Resolver.Name(), schema.ErrNotShared)
		}
		return uint32(2*n + 2), nil
	}
	entry := ns.catalog.Find(rule.By.Def)
	switch {
	case entry == nil:
		return 0, fmt.Errorf("custom id by %v: %w", rule.By, schema.ErrNotShared)
	case rule.By.Def.IsRelation:
		return 0, fmt.Errorf("custom id by %v: %w: it takes a component or tag", rule.By, ErrWrongKind)
	}
	return uint32(2*entry.Number - 1), nil
}

// AppendGenerations implements wire.Entities.
func (ns *names) AppendGenerations(dst []byte, indexes []uint32) []byte {
	return ns.world.AppendGenerations(dst, indexes)
}

// AnyIdentity implements wire.Entities.
func (ns *names) AnyIdentity() bool { return len(ns.named) > 0 }

// Identity implements wire.Entities.
func (ns *names) Identity(index uint32) wire.Identity {
	n := ns.named[index]
	id := wire.Identity{Global: n.global}
	if n.custom != (identity.Rule{}) {
		id.Custom, _ = ns.customNumber(n.custom) // SetCustom checked it
	}
	return id
}
