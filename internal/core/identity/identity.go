// Package identity is what package globalid shares with the replicators.
package identity

import (
	"reflect"

	"github.com/facet/facet/internal/core/store"
)

// MaxDepth is how many resolvers may wait for one another. It keeps a chain that a server sends from
// overflowing the client's stack.
const MaxDepth = 1 << 17

// Custom is the sealed part of globalid.Custom.
type Custom interface{ custom() Rule }

// Rule is a way to identify an entity: by a component's value, or by a resolver.
type Rule struct {
	By       store.Key
	Resolver *Resolver
}

// RuleOf returns what c stands for: the zero Rule if it is nil.
func RuleOf(c Custom) Rule {
	if v := reflect.ValueOf(c); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return Rule{}
	}
	return c.custom()
}

// The sealing method sits on an embedded type, so that it passes to globalid.CustomID.
type rule struct{ is Rule }

func (r rule) custom() Rule { return r.is }

// By identifies an entity by the value of a component.
func By(component store.Key) struct{ rule } { return struct{ rule }{rule{Rule{By: component}}} }

// Resolver is the underlying type of globalid.CustomID.
type Resolver struct {
	rule
	name    string
	resolve func(*Context) (store.Entity, bool)
}

// NewResolver returns a named resolver.
func NewResolver(name string, resolve func(*Context) (store.Entity, bool)) *Resolver {
	r := &Resolver{name: name, resolve: resolve}
	r.is.Resolver = r
	return r
}

// Name returns what both ends know the resolver by.
func (r *Resolver) Name() string { return r.name }

// Resolve runs the game's function.
func (r *Resolver) Resolve(ctx *Context) (store.Entity, bool) { return r.resolve(ctx) }

// Arrival answers for an entity that is about to appear on a client, from the frame that brings it.
type Arrival interface {
	Ref() store.Entity
	// Value returns the value of a component or pair. A pair's target is a Ref.
	Value(id store.Key) (reflect.Value, bool)
	Targets(relation *store.Def) []store.Entity
	// Entity returns the client's entity for a Ref, and resolves it first if need be.
	Entity(ref store.Entity) (store.Entity, error)
}

// Context is the underlying type of globalid.Context.
type Context struct{ arrival Arrival }

// NewContext returns the context of an arrival.
func NewContext(a Arrival) *Context { return &Context{a} }

// Arrival returns what the context answers from.
func (c *Context) Arrival() Arrival { return c.arrival }
