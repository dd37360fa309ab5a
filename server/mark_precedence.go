package server

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/schema"
)

// Two modes that only marks have.
const (
	unmarked schema.Mode = 0
	stopped  schema.Mode = 0x7f
)

func byDatagram(mode schema.Mode) bool { return mode == schema.Unreliable || mode == schema.Acked }

// mark is what a Set or Stop call said.
type mark struct {
	filter uint32 // a node's ID, or 0 for no further restriction
	mode   schema.Mode
}

// share is one id of the schema: its marks, and the tracks that carry its values.
type share struct {
	entry *catalog.Entry
	rows  *store.Rows
	links *store.Links // nil for a component

	marks     bitset.Paged[mark] // by entity index
	pairMarks bitset.Paged[mark] // by row; each pins its row

	relation *share   // of a pair that targets a component
	derived  []*share // the other way round
	tracks   []*track
}

// rule returns the mark that decides for the entity at index, and for its pair at row if this is
// a relation.
func (sh *share) rule(index, row uint32) mark {
	var m mark
	if sh.links != nil {
		m = sh.pairMarks.Get(row)
	}
	if m.mode == unmarked {
		m = sh.marks.Get(index)
	}
	if m.mode == unmarked && sh.relation != nil {
		m = sh.relation.marks.Get(index)
	}
	if m.mode == unmarked {
		m.mode = sh.entry.Mode
	}
	if m.mode == unmarked && sh.relation != nil {
		m.mode = sh.relation.entry.Mode
	}
	return m
}

func (sh *share) ruleOf(e store.Entity, id store.Key) mark {
	if id.IsPair {
		return sh.rule(e.Index(), sh.links.Find(e, id.Target))
	}
	return sh.rule(e.Index(), store.NoPair)
}

// putMark records a mark and makes the items under it stale.
func (s *Server) putMark(sh *share, e store.Entity, id store.Key, mode schema.Mode, filter *graph.Node) {
	s.markers.overrule(ecs.Entity(e), id)
	if filter == s.graph.All {
		filter = nil
	}
	if id.IsPair {
		row := sh.links.Place(e, id.Target)
		s.staleRows(sh, bitset.Single(row))
		s.putPairMark(sh, row, mode, filter)
		return
	}
	m := sh.marks.At(e.Index())
	if !s.hold(&m.filter, filter) && m.mode == mode {
		return
	}
	m.mode = mode
	s.entities.marked.Add(e.Index(), sh.entry.Number)
	s.staleItems(sh, e)
	for _, pair := range sh.derived {
		s.staleItems(pair, e)
	}
}

func (s *Server) putPairMark(sh *share, row uint32, mode schema.Mode, filter *graph.Node) {
	m := sh.pairMarks.At(row)
	if m.mode == unmarked {
		sh.links.Pin(row)
	}
	s.hold(&m.filter, filter)
	if m.mode = mode; mode == unmarked {
		sh.links.Unpin(row)
	}
}

// staleItems has e's component, or its pairs of a relation, bound again at the next rebind.
func (s *Server) staleItems(sh *share, e store.Entity) {
	if sh.links == nil {
		s.staleRows(sh, bitset.Single(e.Index()))
		return
	}
	for row := range sh.links.From(e) {
		s.staleRows(sh, bitset.Single(row))
	}
}

func (s *Server) staleRows(sh *share, rows bitset.Word) {
	for _, t := range sh.tracks {
		t.stale.AddWord(rows)
		s.tracks.wake(t)
	}
}
