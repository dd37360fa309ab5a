package server

import (
	"cmp"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/bitset"
	"github.com/facet/facet/internal/catalog"
	"github.com/facet/facet/internal/codec"
	"github.com/facet/facet/internal/graph"
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/internal/wire"
)

// item is one thing that a player can hold or not: an entity's existence, its ownership, a
// component, a pair, or a field that has a ceiling of its own.
type item struct {
	now  audienceID // as of the last settle
	told audienceID // as of the last CollectUpdates
}

// track holds the items of one kind, by row. Components and pairs differ only in what a row means.
type track struct {
	index   int
	subject wire.Subject
	share   *share // nil for existence and ownership
	table   store.Table
	links   *store.Links // nil unless rows are pairs
	ceiling *graph.Node

	items bitset.Paged[item]
	// audiences counts those that have items of this track. If it is 1, sole is that one.
	audiences int
	sole      audienceID

	// The journal. A settle empties stale and fresh, and CollectUpdates the rest.
	stale   bitset.Marks  // must be bound again
	fresh   bitset.Sparse // written
	written bitset.Sparse
	moved   bitset.Marks // changed audience, or forced
	forced  bitset.Marks // goes whole to those who keep it, whatever its mode
	awake   bool
	pending bool

	// changedAt is kept only while some player is holding: when each item last changed in a way
	// that such a player must hear of.
	changedAt bitset.Paged[uint64]
	gathered  bitset.Marks

	codec *codec.Codec
	// kept is set unless values are copied straight from the column. Each value is then encoded
	// when it is written, and the bytes serve every chunk until the next write.
	kept, delta bool
	history     bitset.Paged[wire.History]
	tooLarge    bitset.Marks // reported already
	audited     map[uint32][]byte

	places    bitset.Paged[place] // where the items that go in datagrams are
	placed    int
	datagrams bool // it has had such an item
}

// The first two tracks.
const (
	existence = iota
	ownership
)

// source returns the index of the entity that has the item at row.
func (t *track) source(row uint32) uint32 {
	if t.links == nil {
		return row
	}
	return t.links.Source(row).Index()
}

// describe names the item at row in err.
func (s *Server) describe(t *track, row uint32, err error) error {
	id := store.Key{Def: t.share.entry.Def}
	if t.links != nil {
		id.Target, id.IsPair = t.links.Target(row), true
	}
	return about(s.world.At(t.source(row)), id, err)
}

// unpinAll lets go of every pair, so that the world keeps nothing for a closed server.
func (t *track) unpinAll() {
	if t.links == nil {
		return
	}
	for row := range 64 * max(t.items.Pages(), t.share.pairMarks.Pages()) {
		if t.items.Get(row) != (item{}) {
			t.links.Unpin(row)
		}
		if t.share.pairMarks.Get(row).mode != unmarked {
			t.links.Unpin(row)
		}
	}
	t.items, t.share.pairMarks = bitset.Paged[item]{}, bitset.Paged[mark]{}
}

// tracks lists the tracks and those with work to do, so that idle ones cost nothing.
type tracks struct {
	all      []*track
	byDef    map[*store.Def]*share
	covering map[*store.Def]*share // relations of which only component pairs are shared
	byNumber []*share
	byTable  []*share // by store.Rows.Index
	awake    []*track // for the next settle
	pending  []*track // for the next CollectUpdates
	started  bool
}

func (ts *tracks) add(t *track) *track {
	t.index = len(ts.all)
	ts.all = append(ts.all, t)
	return t
}

func (ts *tracks) wake(t *track) {
	if !t.awake {
		t.awake = true
		ts.awake = append(ts.awake, t)
	}
}

func (ts *tracks) shareOf(rows *store.Rows) *share {
	if rows.Index < len(ts.byTable) {
		return ts.byTable[rows.Index]
	}
	return nil
}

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

// recode follows a change of codec that gave err. One can come after collects that had nobody to
// make a buffer for, so it has the next settle encode and measure every value again.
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
