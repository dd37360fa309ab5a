package spec

import (
	"maps"
	"slices"

	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
)

// Describe returns what the handshake says about an id with this encoding.
func (e Encoding) Describe(def *store.Def) manifest.Item {
	properties := []description.Term{description.New("codec", e.Codec.Description)}
	add := func(when bool, name string, args ...description.Term) {
		if when {
			properties = append(properties, description.New(name, args...))
		}
	}
	add(e.Delta && !e.Diff, "delta")
	add(e.Diff, "diff")
	add(def.IsRelation, "relation")
	add(def.IsRelation && def.Exclusive, "exclusive")
	add(def.IsRelation && def.Cascade, "cascade")
	writers := func(w Writers) description.Term { return description.New([...]string{"", "owner", "viewers"}[w]) }
	add(e.Writers != NoWriters, "writers", writers(e.Writers))
	var fields []description.Term
	for _, i := range slices.Sorted(maps.Keys(e.FieldWriters)) {
		fields = append(fields, description.New(def.Type.Field(i).Name, writers(e.FieldWriters[i])))
	}
	add(len(fields) > 0, "field writers", fields...)
	if def.Relation != nil {
		halves := []description.Term{description.New(def.Relation.Name), description.New(def.Target.Name)}
		add(!def.OfTarget, "for", halves...)
		add(def.OfTarget, "of", halves...)
	}
	if e.preprocessor != nil {
		add(true, "preprocessor", codec.Describe(def.Type))
	}
	return manifest.Item{Kind: manifest.Component, Name: def.Name, Properties: properties, Hints: e.hints}
}
