package globalid

import (
	"errors"
	"reflect"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/identity"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/pairs"
)

// The errors of Context.Entity.
var (
	ErrTooDeep = errors.New("globalid: too long a chain of custom ids")
	ErrCycle   = errors.New("globalid: custom ids depend on each other")
	ErrUnknown = errors.New("globalid: this client has no such entity")
)

// Context holds what this player sees of an arriving entity. It is valid until the resolver returns.
type Context identity.Context

func (ctx *Context) arrival() identity.Arrival { return (*identity.Context)(ctx).Arrival() }

// Ref returns the arriving entity's Ref.
func (ctx *Context) Ref() Ref { return Ref(ctx.arrival().Ref()) }

// Has reports whether the entity arrives with a component or tag, or with any pair of a relation.
func (ctx *Context) Has(id ecs.ID) bool {
	key := store.KeyOf(id)
	if key.Def != nil && key.Def.IsRelation {
		return !key.IsPair && len(ctx.arrival().Targets(key.Def)) > 0
	}
	_, ok := ctx.arrival().Value(key)
	return ok
}

// Targets returns the targets of the entity's pairs of a relation.
func (ctx *Context) Targets(relation ecs.ID) []Ref {
	var refs []Ref
	for _, target := range ctx.arrival().Targets(store.KeyOf(relation).Def) {
		refs = append(refs, Ref(target))
	}
	return refs
}

// HasPair reports whether the entity arrives with the pair of relation and target.
func (ctx *Context) HasPair(relation ecs.ID, target Ref) bool {
	_, ok := ctx.arrival().Value(pairKey(relation, target))
	return ok
}

// Entity returns the client's entity for another Ref. If that one arrives in the same frame, its
// own id is resolved first, in a chain of at most 131,072. The error wraps ErrCycle, ErrTooDeep or
// ErrUnknown.
func (ctx *Context) Entity(r Ref) (ecs.Entity, error) {
	e, err := ctx.arrival().Entity(store.Entity(r))
	return ecs.Entity(e), err
}

// Value returns the value of a component that the entity arrives with.
func Value[T any](ctx *Context, c ecs.Component[T]) (T, bool) { return value[T](ctx, store.KeyOf(c)) }

// PairValue returns the value of a pair that the entity arrives with.
func PairValue[T any](ctx *Context, r pairs.Relation[T], target Ref) (T, bool) {
	return value[T](ctx, pairKey(r, target))
}

func pairKey(relation ecs.ID, target Ref) store.Key {
	return store.Key{Def: store.KeyOf(relation).Def, Target: store.Entity(target), IsPair: true}
}

func value[T any](ctx *Context, id store.Key) (v T, ok bool) {
	found, ok := ctx.arrival().Value(id)
	if ok {
		reflect.ValueOf(&v).Elem().Set(found)
	}
	return v, ok
}
