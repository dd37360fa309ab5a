// Package globalid names entities across the network: by Ref, the server's own name for an entity,
// or by a custom id, which lets a client match an arriving entity to one that it has already.
package globalid

import (
	"errors"
	"reflect"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/identity"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/pairs"
)

// Ref is a server's name for an entity, networked or not, while that server runs. 0 is none.
//
// Refs follow spawn order and stay with an entity while it is hidden. Where that would tell a
// player something, as with a shuffled card, delete the entity and spawn another.
type Ref uint64

// String gives the index and generation, as in "7v2".
func (r Ref) String() string { return store.Entity(r).String() }

// The errors of Context.Entity.
var (
	ErrTooDeep = errors.New("globalid: too long a chain of custom ids")
	ErrCycle   = errors.New("globalid: custom ids depend on each other")
	ErrUnknown = errors.New("globalid: this client has no such entity")
)

// Custom is a way to identify an entity: the result of By, or a *CustomID.
type Custom interface{ identity.Custom }

// By identifies an entity by the value of a shared component. The client finds its own entity
// for that value with client.HandleCustom.
func By(c ecs.ID) Custom { return identity.By(store.KeyOf(c)) }

// CustomID identifies an entity by a function of all that arrives with it. Both ends register it
// with RegisterCustomID.
type CustomID identity.Resolver

// NewCustomID returns a custom id. On the client, resolve returns the entity to adopt, (0, true)
// to have one made as usual, or false to skip the entity until it next appears. The server never
// calls it, and a nil resolve has every entity made as usual.
func NewCustomID(name string, resolve func(*Context) (ecs.Entity, bool)) *CustomID {
	return (*CustomID)(identity.NewResolver(name, func(ctx *identity.Context) (store.Entity, bool) {
		if resolve == nil {
			return 0, true
		}
		e, ok := resolve((*Context)(ctx))
		return store.Entity(e), ok
	}))
}

// Name returns the name that both ends know the custom id by.
func (c *CustomID) Name() string { return (*identity.Resolver)(c).Name() }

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
