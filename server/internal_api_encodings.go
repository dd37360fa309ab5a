package server

import (
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/store"
)

var _ access.Encodings = (*inside)(nil)

// Kept implements access.Encodings.
func (in *inside) Kept(def *store.Def) func(row uint32) []byte {
	sh := in.s.tracks.byDef[def]
	t := sh.tracks[0]
	// A value with field ceilings is kept in pieces, and one that is still in the journal is out of date.
	usable := in.s.tracks.started && t.kept && len(sh.tracks) == 1 && len(t.fresh) == 0 && t.stale.Empty()
	return func(row uint32) []byte {
		page := t.history.Page(row >> 6)
		if !usable || page == nil || page[row&63].Empty() || t.items.Get(row).now == 0 {
			return nil
		}
		return page[row&63].data()
	}
}
