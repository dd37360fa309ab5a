package server

import (
	"cmp"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/wire"
)

// addTracks makes a track for each shared id, and one more for each field with a ceiling.
func (s *Server) addTracks() {
	ts := &s.tracks
	ts.add(&track{})
	ts.add(&track{})
	ts.byDef, ts.covering, ts.byNumber = map[*store.Def]*share{}, map[*store.Def]*share{}, []*share{nil}
	for n := 1; n <= s.catalog.Len(); n++ {
		entry := s.catalog.Entry(n)
		table := s.world.Table(entry.Def)
		sh := &share{entry: entry, rows: table.Rows(), links: table.Rows().Links}
		ts.byDef[entry.Def], ts.byNumber = sh, append(ts.byNumber, sh)
		ts.byTable = bitset.Extend(ts.byTable, sh.rows.Index+1)
		ts.byTable[sh.rows.Index] = sh

		ceiling := s.under(s.graph.All, entry.Ceiling)
		if entry.Relation != nil {
			ceiling = s.under(ceiling, entry.Relation.Ceiling)
		}
		add := func(fields uint64, ceiling *graph.Node) *track {
			subject := wire.Subject{Number: n, Fields: fields}
			t := ts.add(&track{subject: subject, share: sh, table: table, links: sh.links, ceiling: ceiling})
			sh.tracks = append(sh.tracks, t)
			return t
		}
		main := add(0, ceiling)
		for _, hidden := range entry.Hidden {
			main.subject.Fields |= 2<<hidden.Field | 1
			add(2<<hidden.Field, s.under(ceiling, hidden.Ceiling))
		}
	}
	for _, t := range ts.all[ownership+1:] {
		if sh := t.share; t.subject.Main() && sh.entry.Def.Relation != nil {
			sh.relation = ts.relationOf(sh.entry.Def.Relation)
			sh.relation.derived = append(sh.relation.derived, sh)
		}
	}
}

// relationOf returns the share of a component pair's relation. One that the schema lacks gets a
// share with marks alone, so that SetRelation covers its component pairs all the same.
func (ts *tracks) relationOf(def *store.Def) *share {
	sh := cmp.Or(ts.byDef[def], ts.covering[def])
	if sh == nil {
		sh = &share{entry: &catalog.Entry{Number: len(ts.byNumber)}}
		ts.covering[def], ts.byNumber = sh, append(ts.byNumber, sh)
	}
	return sh
}

// under returns what is under both ceilings, of which the second may be nil.
func (s *Server) under(ceiling *graph.Node, also filter.Input) *graph.Node {
	if also == nil {
		return ceiling
	}
	n, err := s.compile(also)
	s.report(err)
	return s.graph.Intersect(ceiling, n).Retain()
}

// start gives the tracks their codecs, which may be changed until the first buffer is made.
func (s *Server) start() {
	s.tracks.started = true
	for _, t := range s.tracks.all[ownership+1:] {
		t.codec = t.share.entry.Codec
		if t.subject.Fields != 0 {
			// The catalog takes no codec that cannot select for an id with field ceilings.
			t.codec, _ = t.codec.Select(t.subject.Selection(t.codec.Fields()))
		}
		t.delta = t.share.entry.Delta && len(t.codec.Layout) > 0
		t.kept = !t.codec.Total || t.delta || t.subject.Fields != 0
	}
}

// recode follows a change of codec that gave err. One can come after collects that had nobody to
// make a buffer for, so it has the next rebind encode and measure every value again.
func (s *Server) recode(err error) error {
	if err != nil || !s.tracks.started {
		return err
	}
	s.tracks.started = false
	for _, t := range s.tracks.all[ownership+1:] {
		t.history, t.tooLarge = bitset.Paged[wire.History]{}, bitset.Marks{}
		for row := range t.share.rows.All() {
			t.fresh.Put(row, true)
			t.stale.Add(row)
		}
		s.tracks.wake(t)
	}
	return nil
}
