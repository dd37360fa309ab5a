package pairs

import (
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
)

// For returns the pair of r with a component or tag as its target, which holds r's value. It is
// used and shared like a component, and the same arguments give the same one. The relation's
// traits do not apply to it. For panics if r is zero, or target is nil or a Pair.
func (r Relation[T]) For(target ecs.ID) ecs.Component[T] {
	return componentPair[T](r.def(), store.KeyOf(target), false)
}

// Of is like For, but the pair holds a value of the target's type.
func Of[T any](r Relation[struct{}], target ecs.Component[T]) ecs.Component[T] {
	return componentPair[T](r.def(), store.KeyOf(target), true)
}

// componentPair returns the component that stands for a relation's pair with a component or tag, and makes it the
// first time. With ofTarget it holds the target's value, and otherwise the relation's.
func componentPair[T any](relation *store.Def, target store.Key, ofTarget bool) ecs.Component[T] {
	if relation == nil {
		panic("pairs: the zero Relation has no pairs: make one with NewRelation")
	}
	if target.Def == nil || target.IsPair {
		panic(fmt.Sprintf("pairs: %v cannot be the target of %s: name a component or tag", target, relation.Name))
	}
	type key struct {
		target   *store.Def
		ofTarget bool
	}
	// With a tag on both sides, For and Of name the same pair.
	ofTarget = ofTarget && target.Def.Type != relation.Type
	def := store.Derive(relation, key{target.Def, ofTarget}, func() *store.Def {
		format := "%s(%s)"
		if ofTarget {
			format = "%s[%s]"
		}
		def := store.KeyOf(ecs.NewComponent[T](fmt.Sprintf(format, relation.Name, target.Def.Name))).Def
		def.Relation = relation
		def.Target = target.Def
		def.OfTarget = ofTarget
		return def
	})
	return def.Public.(ecs.Component[T])
}
