package spec

import (
	"maps"
	"slices"

	"github.com/facet/facet/internal/codec"
	"github.com/facet/facet/internal/manifest"
	"github.com/facet/facet/internal/store"
	"github.com/facet/facet/internal/term"
)

// Describe returns what the handshake says about an id with this encoding.
func (e Encoding) Describe(def *store.Def) manifest.Item {
	properties := []term.Term{term.New("codec", e.Codec.Term)}
	add := func(when bool, name string, args ...term.Term) {
		if when {
			properties = append(properties, term.New(name, args...))
		}
	}
	add(e.Delta, "delta")
	add(def.IsRelation, "relation")
	add(def.IsRelation && def.Exclusive, "exclusive")
	add(def.IsRelation && def.Cascade, "cascade")
	writers := func(w Writers) term.Term { return term.New([...]string{"", "owner", "viewers"}[w]) }
	add(e.Writers != NoWriters, "writers", writers(e.Writers))
	var fields []term.Term
	for _, i := range slices.Sorted(maps.Keys(e.FieldWriters)) {
		fields = append(fields, term.New(def.Type.Field(i).Name, writers(e.FieldWriters[i])))
	}
	add(len(fields) > 0, "field writers", fields...)
	if def.Relation != nil {
		halves := []term.Term{term.New(def.Relation.Name), term.New(def.Target.Name)}
		add(!def.OfTarget, "for", halves...)
		add(def.OfTarget, "of", halves...)
	}
	if e.preprocessor != nil {
		add(true, "preprocessor", codec.Describe(def.Type))
	}
	return manifest.Item{Kind: "component", Name: def.Name, Properties: properties}
}
