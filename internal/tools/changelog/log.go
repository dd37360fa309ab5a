// Package changelog follows a world whose values are codec.Encoded, and tells what has changed in it,
// with no filters: as a list, or as the sections of a frame. Unlike a server it keeps the names that
// another server gave, so it can retell a client's world.
package changelog

import (
	"slices"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/wire"
)

// Entity is what a frame says of an entity itself.
type Entity struct {
	Ref      store.Entity
	Identity wire.Identity
	Owned    bool
	Hidden   bool // of one that has gone: it was not destroyed

	local store.Entity // 0: none
}

// Value is a component or a pair. Its ends are Refs.
type Value struct {
	Entry          *catalog.Entry
	Source, Target store.Entity
	Pieces         codec.Encoded

	ends [2]store.Entity // in the log's world
}

// News is what changed between two calls of Take, or the whole state.
type News struct {
	Gone, Spawned []Entity
	Handed        []Entity // to or from the player; spawned ones too
	// Removed has the pieces that went and Set those that came or changed, both by ascending
	// number. What goes with an entity is not listed.
	Removed, Set []Value
}

// Empty reports whether nothing changed.
func (n *News) Empty() bool {
	return len(n.Gone)+len(n.Spawned)+len(n.Handed)+len(n.Removed)+len(n.Set) == 0
}

// Source says what a world's entities are on the wire.
type Source interface{ Entity(e store.Entity) Entity }

// Log follows a world. It tells of the entities that have had a shared value, or been given to Touch.
type Log struct {
	world   *store.World
	source  Source
	columns []column
	byDef   map[*store.Def]*column

	told             bitset.Paged[Entity] // by index
	touched, deleted bitset.Marks
	words            bitset.Sparse
}

type column struct {
	entry   *catalog.Entry
	table   *store.Column[codec.Encoded]
	told    bitset.Paged[Value] // by row
	changed bitset.Marks
}

// New starts to follow w, which is empty. A value in it is replaced whole, and never written to.
func New(w *store.World, shared *catalog.Catalog, source Source) *Log {
	l := &Log{world: w, source: source, columns: make([]column, shared.Len()), byDef: map[*store.Def]*column{}}
	for i := range l.columns {
		c := &l.columns[i]
		c.entry = shared.Entry(i + 1)
		c.table = store.ColumnOf[codec.Encoded](w, c.entry.Def)
		l.byDef[c.entry.Def] = c
	}
	w.Watch(l)
	return l
}

// Changed implements store.Watcher.
func (l *Log) Changed(rows *store.Rows, written, reshaped bitset.Sparse) {
	if c := l.byDef[rows.Def]; c != nil {
		for _, words := range [...]bitset.Sparse{written, reshaped} {
			for _, w := range words {
				c.changed.AddWord(w)
			}
		}
	}
}

// Deleting implements store.Watcher.
func (l *Log) Deleting(doomed []store.Entity) {
	for _, e := range doomed {
		if l.told.Get(e.Index()).local == e {
			l.deleted.Add(e.Index())
		}
	}
}

// Touch has the next Take look at e, which is new or has changed hands.
func (l *Log) Touch(e store.Entity) { l.touched.Add(e.Index()) }

// Hide says that e, which is about to be deleted, is only leaving the view.
func (l *Log) Hide(e store.Entity) {
	if told := l.told.At(e.Index()); told.local == e {
		told.Hidden = true
	}
}

// Take returns the net change since the last call.
func (l *Log) Take() *News {
	n := new(News)
	l.world.Flush()
	l.words = l.deleted.Drain(l.words[:0])
	for index := range l.words.All() {
		told := l.told.At(index)
		n.Gone = append(n.Gone, *told)
		*told = Entity{}
	}
	l.words = l.touched.Drain(l.words[:0])
	for index := range l.words.All() {
		l.takeEntity(n, index)
	}
	for i := range l.columns {
		c := &l.columns[i]
		l.words = c.changed.Drain(l.words[:0])
		for row := range l.words.All() {
			l.takeValue(n, c, row)
		}
	}
	return n
}

func (l *Log) takeEntity(n *News, index uint32) {
	if !l.world.InUse(index) {
		return
	}
	told, now := l.told.At(index), l.source.Entity(l.world.At(index))
	now.local = l.world.At(index)
	if told.local == 0 {
		n.Spawned = append(n.Spawned, now)
	}
	if now.Owned != told.Owned {
		n.Handed = append(n.Handed, now)
	}
	*told = now
}

// refOf returns e's name on the wire. If e has not been told of yet, it adds e to n first.
func (l *Log) refOf(n *News, e store.Entity) store.Entity {
	if e == 0 {
		return 0
	}
	if l.told.Get(e.Index()).local != e {
		l.takeEntity(n, e.Index())
	}
	return l.told.Get(e.Index()).Ref
}

func (l *Log) takeValue(n *News, c *column, row uint32) {
	old, now := c.told.Get(row), Value{Entry: c.entry}
	if rows := c.table.Rows(); rows.Has(row) {
		e, id := rows.Item(row)
		now.ends = [...]store.Entity{e, id.Target}
		now.Source = l.refOf(n, e)
		now.Target = l.refOf(n, id.Target)
		now.Pieces = c.table.Get(row)
	}
	*c.told.At(row) = now
	if now.ends == old.ends {
		had := old.Pieces
		old.Pieces = without(had, func(p codec.Piece) bool { return now.piece(p.Fields) != nil })
		now.Pieces = without(now.Pieces, func(p codec.Piece) bool { return slices.Contains(had, p) })
	}
	if len(old.Pieces) > 0 && l.world.Alive(old.ends[0]) && (old.Target == 0 || l.world.Alive(old.ends[1])) {
		n.Removed = append(n.Removed, old)
	}
	if len(now.Pieces) > 0 {
		n.Set = append(n.Set, now)
	}
}

// without returns pieces less those to drop, and leaves pieces as it is.
func without(pieces codec.Encoded, drop func(codec.Piece) bool) codec.Encoded {
	if !slices.ContainsFunc(pieces, drop) {
		return pieces
	}
	return slices.DeleteFunc(slices.Clone(pieces), drop)
}

func (v *Value) piece(fields uint64) *codec.Piece {
	if i := slices.IndexFunc(v.Pieces, func(p codec.Piece) bool { return p.Fields == fields }); i >= 0 {
		return &v.Pieces[i]
	}
	return nil
}

// All returns the whole state as of the last Take.
func (l *Log) All() *News {
	n := new(News)
	for index := range 64 * l.told.Pages() {
		if e := l.told.Get(index); e.local != 0 {
			n.Spawned = append(n.Spawned, e)
			if e.Owned {
				n.Handed = append(n.Handed, e)
			}
		}
	}
	for i := range l.columns {
		for row := range 64 * l.columns[i].told.Pages() {
			if v := l.columns[i].told.Get(row); len(v.Pieces) > 0 {
				n.Set = append(n.Set, v)
			}
		}
	}
	return n
}
