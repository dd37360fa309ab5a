package server

import (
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

// sends reports whether the mark has a mode that values travel in.
func (m mark) sends() bool { return m.mode != unmarked && m.mode != stopped }

// share is one id of the schema: its marks, and the tracks that carry its values.
type share struct {
	entry *catalog.Entry
	rows  *store.Rows
	pairs *store.PairRows // nil for a component

	marks     bitset.Paged[mark] // by entity index
	pairMarks bitset.Paged[mark] // by row; each pins its row

	relation *share   // of a pair that targets a component
	derived  []*share // of a relation: its pairs that target a component
	tracks   []*track
}

// rule returns the mark that decides for the entity at index, and for its pair at row if this is
// a relation.
func (sh *share) rule(index, row uint32) mark {
	var m mark
	if sh.pairs != nil {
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
		return sh.rule(e.Index(), sh.pairs.Find(e, id.Target))
	}
	return sh.rule(e.Index(), store.NoPair)
}

// putPairMark sets the mark of the pair at row. A marked pair keeps its row.
func (sh *share) putPairMark(g *graph.Graph, row uint32, mode schema.Mode, filter *graph.Node) {
	m := sh.pairMarks.At(row)
	if m.mode == unmarked {
		sh.pairs.Pin(row)
	}
	holdNode(g, &m.filter, filter)
	m.mode = mode
	if mode == unmarked {
		sh.pairs.Unpin(row)
	}
}

// staleItems has e's component, or its pairs of a relation, bound again at the next rebind.
func (ts *tracks) staleItems(sh *share, e store.Entity) {
	if sh.pairs == nil {
		ts.staleRows(sh, bitset.Single(e.Index()))
		return
	}
	for row := range sh.pairs.From(e) {
		ts.staleRows(sh, bitset.Single(row))
	}
}

// staleRows has some rows of a share bound again at the next rebind.
func (ts *tracks) staleRows(sh *share, rows bitset.Word) {
	for _, t := range sh.tracks {
		t.stale.AddWord(rows)
		ts.wake(t)
	}
}
