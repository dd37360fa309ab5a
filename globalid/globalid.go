// Package globalid names entities across the network: by Ref, the server's own name for an entity,
// or by a custom id, which lets a client match an arriving entity to one that it has already.
package globalid

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/identity"
	"github.com/facet/facet/internal/core/store"
)

// Ref is a server's name for an entity, networked or not, while that server runs. 0 is none.
//
// Refs follow spawn order and stay with an entity while it is hidden. Where that would tell a
// player something, as with a shuffled card, delete the entity and spawn another.
type Ref uint64

// String gives the index and generation, as in "7v2".
func (r Ref) String() string { return store.Entity(r).String() }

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
