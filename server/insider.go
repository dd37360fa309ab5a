package server

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/catalog"
	"github.com/facet/facet/internal/graph"
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/internal/tap"
)

type tapped = tap.Point[tap.Server]

// insider implements tap.Server.
type insider struct{ s *Server }

func (in insider) Catalog() *catalog.Catalog { return in.s.catalog }

func (in insider) Seq() uint64 { return in.s.seq }

func (in insider) OnHandover(fn func(store.Entity)) { in.s.entities.onHandover.Add(fn) }

func (in insider) Last(p filter.Player) uint64 {
	if slot, err := in.s.slot(p); err == nil {
		return in.s.roster.players[slot].last
	}
	return 0
}

func (in insider) Crowded(p filter.Player) bool {
	slot, err := in.s.slot(p)
	return err == nil && in.s.roster.players[slot].link.heldBack == in.s.seq
}

func (in insider) Shown(p filter.Player, e store.Entity, def *store.Def) (shown bool, hidden uint64) {
	s, index := in.s, e.Index()
	sh := s.tracks.byDef[def]
	if sh == nil || !s.world.Has(e, store.Key{Def: def}) || s.verdict(p, index) != graph.In {
		return false, 0
	}
	rule := sh.rule(index, store.NoPair)
	if rule.mode == unmarked || rule.mode == stopped || !s.passes(p, index, s.graph.ByID(rule.filter)) {
		return false, 0
	}
	for _, t := range sh.tracks[1:] {
		if !s.passes(p, index, t.ceiling) {
			hidden |= t.subject.Selection(0)
		}
	}
	return s.passes(p, index, sh.tracks[0].ceiling), hidden
}

// passes reports whether n, which may be nil for no restriction, has p on the entity at index.
func (s *Server) passes(p filter.Player, index uint32, n *graph.Node) bool {
	if n == nil {
		return true
	}
	q := graph.Question{Player: graph.Player(p), Owner: graph.Player(s.entities.records.Get(index).owner)}
	if n.NeedsParent() {
		if parent, ok := s.parent(index); ok {
			q.Parent = s.verdict(p, parent)
		}
	}
	return n.Test(q) == graph.In
}
