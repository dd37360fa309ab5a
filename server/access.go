package server

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
)

type tapped = access.Point[access.Server]

// inside implements access.Server.
type inside struct {
	s     *Server
	frame wire.Frame // scratch for Measure
}

func (in *inside) Catalog() *catalog.Catalog { return in.s.catalog }

func (in *inside) Graph() *graph.Graph { return in.s.graph }

func (in *inside) StartPlayersAbove(last filter.Player) { in.s.graph.SkipPlayers(graph.Player(last)) }

func (in *inside) Seq() uint64 { return in.s.seq }

func (in *inside) OnHandover(fn func(store.Entity)) { in.s.entities.onHandover.Add(fn) }

func (in *inside) Last(p filter.Player) uint64 {
	if slot, err := in.s.slot(p); err == nil {
		return in.s.roster.players[slot].last
	}
	return 0
}

func (in *inside) Crowded(p filter.Player) bool {
	slot, err := in.s.slot(p)
	return err == nil && in.s.roster.players[slot].link.heldBack == in.s.seq
}

func (in *inside) Shown(p filter.Player, e store.Entity, def *store.Def) (shown bool, hidden uint64) {
	mode, hidden := in.Showing(p, e, store.Key{Def: def})
	return mode != unmarked, hidden
}

func (in *inside) Showing(p filter.Player, e store.Entity, id store.Key) (mode schema.Mode, hidden uint64) {
	s, index := in.s, e.Index()
	sh := s.tracks.byDef[id.Def]
	if sh == nil || !s.world.Has(e, id) || s.verdict(p, index) != graph.In || id.IsPair && s.verdict(p, id.Target.Index()) != graph.In {
		return unmarked, 0
	}
	rule := sh.ruleOf(e, id)
	if rule.mode == unmarked || rule.mode == stopped || !s.passes(p, index, s.graph.ByID(rule.filter)) || !s.passes(p, index, sh.tracks[0].ceiling) {
		return unmarked, 0
	}
	for _, t := range sh.tracks[1:] {
		if !s.passes(p, index, t.ceiling) {
			hidden |= t.subject.Selection(0)
		}
	}
	return rule.mode, hidden
}

func (in *inside) Identity(e store.Entity) wire.Identity { return in.s.identityAt(e.Index()) }

func (in *inside) Measure(sizes []int, buf []byte) []int {
	sizes = append(sizes, make([]int, max(0, in.s.catalog.Len()+1-len(sizes)))...)
	rest := len(buf)
	in.frame.Measure(buf, in.shapeOf, func(number, size int) {
		sizes[number] += size
		rest -= size
	})
	sizes[0] += rest
	return sizes
}

func (in *inside) shapeOf(subject wire.Subject) (wire.Shape, bool) {
	if subject.Number <= in.s.catalog.Len() {
		for _, t := range in.s.tracks.byNumber[subject.Number].tracks {
			if t.subject == subject && t.codec != nil {
				return wire.Shape{Layout: t.codec.Layout, Pairs: t.links != nil, Deltas: t.delta}, true
			}
		}
	}
	return wire.Shape{}, false
}
