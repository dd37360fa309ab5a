package predict

import (
	"reflect"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
)

// trimmer takes from a matched spawn what only the prediction had, which no frame would ever remove.
type trimmer struct {
	// unsent has, for each component that a prediction has had, the entities of the frame being
	// applied for which it has yet to come.
	unsent map[*store.Def]map[store.Entity]bool
}

// trim runs as e is matched, before the frame's values are written.
func (tr *trimmer) trim(t *clientHalf, e store.Entity) {
	view := (*store.World)(t.net.View())
	for _, rows := range slices.Collect(view.TablesOf(e)) {
		switch {
		case t.client.Catalog.Find(rows.Def) == nil: // the client's own, such as a sprite
		case rows.Pairs != nil:
			// The frame puts back the server's. One to an entity of the client's own is the client's.
			for _, row := range slices.Collect(rows.Pairs.From(e)) {
				if target := rows.Pairs.Target(row); t.spawned[target] || t.net.Ref(t.net.View(), ecs.Entity(target)) != 0 {
					rows.Pairs.Remove(row)
				}
			}
		case rows.Has(e.Index()):
			// It stays meanwhile, or a kind's tag would come a second time and run its factory.
			unsent := tr.follow(t, rows.Def)
			unsent[e] = true
			t.client.Later(func() {
				if unsent[e] {
					delete(unsent, e)
					rows.Remove(e)
				}
			})
		}
	}
}

func (tr *trimmer) follow(t *clientHalf, def *store.Def) map[store.Entity]bool {
	if tr.unsent == nil {
		tr.unsent = map[*store.Def]map[store.Entity]bool{}
	}
	if tr.unsent[def] == nil {
		tr.unsent[def] = map[store.Entity]bool{}
		t.client.Intercept(def, func(e store.Entity, _ reflect.Value) { delete(tr.unsent[def], e) })
	}
	return tr.unsent[def]
}
