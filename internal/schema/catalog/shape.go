package catalog

import (
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/wire"
)

// Shape returns what a parser must know of a section about this entry. c is the entry's codec, or that
// of the piece which the section carries.
func (e *Entry) Shape(c *codec.Codec) wire.Shape {
	return wire.Shape{Layout: c.Layout, Pairs: e.Def.IsRelation, Deltas: e.Delta, Diffs: e.Diff}
}
