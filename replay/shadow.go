package replay

import (
	"iter"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/tools/changelog"
)

// shadow is a server's world, rebuilt from captures on the recorder's goroutine. Like a mirror it
// holds each value as its bytes.
type shadow struct {
	world   store.World
	catalog *catalog.Catalog
	changes *changelog.Log

	local     bitset.Paged[store.Entity]      // by the server's index
	originals bitset.Paged[changelog.Entity]  // by the shadow's index
	pairs     []bitset.Paged[[2]store.Entity] // the shadow's ends, by the id's number and the server's row
}

// newShadow takes a mirror's catalog.
func newShadow(rebuilt *catalog.Catalog) *shadow {
	s := &shadow{catalog: rebuilt, pairs: make([]bitset.Paged[[2]store.Entity], rebuilt.Len()+1)}
	s.changes = changelog.New(&s.world, rebuilt, s)
	return s
}

// Entity implements changelog.Source.
func (s *shadow) Entity(e store.Entity) changelog.Entity { return s.originals.Get(e.Index()) }

func (s *shadow) apply(c *capture) {
	for index := range c.deleted.All() {
		s.world.Delete(s.local.Get(index), nil)
		*s.local.At(index) = 0
	}
	for _, original := range c.spawned {
		e := s.world.Spawn()
		*s.local.At(original.Index()) = e
		*s.originals.At(e.Index()) = changelog.Entity{Ref: original}
		s.changes.Touch(e)
	}
	for _, n := range c.named {
		s.originals.At(s.local.Get(n.index).Index()).Identity = n.identity
	}
	for i := range c.columns {
		col := &c.columns[i]
		into := store.ColumnOf[codec.Encoded](&s.world, s.catalog.Entry(col.number).Def)
		if into.Rows().Pairs == nil {
			s.applyComponent(into, col)
		} else {
			s.applyRelation(into, col)
		}
	}
}

func (s *shadow) applyComponent(into *store.Column[codec.Encoded], col *capturedColumn) {
	for index := range col.removed.All() {
		into.Rows().Remove(s.local.Get(index))
	}
	for index, value := range col.values() {
		if value != nil {
			into.Set(s.local.Get(index).Index(), value)
		}
	}
}

// applyRelation removes before it sets, since a pair may have left one of the server's rows for another.
func (s *shadow) applyRelation(into *store.Column[codec.Encoded], col *capturedColumn) {
	links, ends := into.Rows().Pairs, &s.pairs[col.number]
	replace := func(row uint32, now [2]store.Entity) {
		if old := ends.Get(row); old != now {
			links.Remove(links.Find(old[0], old[1]))
			*ends.At(row) = now
		}
	}
	for row := range col.removed.All() {
		replace(row, [2]store.Entity{})
	}
	for i, row := range col.set.AppendMembers(nil) {
		replace(row, [2]store.Entity{s.local.Get(col.pairs[i][0]), s.local.Get(col.pairs[i][1])})
	}
	for row, value := range col.values() {
		if pair := ends.Get(row); value != nil {
			into.Set(links.Place(pair[0], pair[1]), value)
		}
	}
}

// values yields each row that was set, with its encoding. That is nil for a value that has none, and
// then viewers keep what they had, as on a server. The server reports it, if anyone is to see it.
func (col *capturedColumn) values() iter.Seq2[uint32, codec.Encoded] {
	return func(yield func(uint32, codec.Encoded) bool) {
		var data []byte
		rest := col.encoded
		for i, row := range col.set.AppendMembers(nil) {
			var value codec.Encoded
			if col.copies.IsValid() {
				var err error
				if data, err = col.codec.Append(data[:0], col.copies.Index(i)); err == nil {
					value = codec.Encoded{{Data: string(data)}}
				}
			} else if size := col.sizes[i]; size != unencodable {
				value = codec.Encoded{{Data: string(rest[:size])}}
				rest = rest[size:]
			}
			if !yield(row, value) {
				return
			}
		}
	}
}
