package client

import (
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/hooks"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
)

// OnAdded runs fn for each entity that the client makes, once the whole frame is in the world. An
// adopted entity fires none.
//
// Any hook may change the world, and add or cancel hooks. A cancelled one never runs again, even
// in the same frame. A nil one is ignored, so a nil override overrides nothing.
func (c *Client) OnAdded(fn func(e ecs.Entity)) (cancel func()) { return c.hooks.added.Add(fn) }

// OnGone runs fn just before any replicated entity goes. destroyed is true if the server deleted
// it in this player's sight, and false if it left the view or a full state no longer has it.
func (c *Client) OnGone(fn func(e ecs.Entity, destroyed bool)) (cancel func()) {
	return c.hooks.gone.Add(fn)
}

// OnDeleted runs fn just before e goes. An entity that goes fires no removal hooks of its own.
func (c *Client) OnDeleted(e ecs.Entity, fn func(e ecs.Entity)) (cancel func()) {
	return c.hooksOf(e).plain.Add(fn)
}

// OverrideDeleted runs fn in place of deleting e, which then stays as an ordinary entity.
func (c *Client) OverrideDeleted(e ecs.Entity, fn func(e ecs.Entity)) (cancel func()) {
	return c.hooksOf(e).overrides.Add(fn)
}

// hooksOf returns the deletion hooks of e. For a dead entity it returns a list that never runs.
func (c *Client) hooksOf(e ecs.Entity) *entityHooks {
	own := c.hooks.deleted[store.Entity(e)]
	if own == nil {
		own = new(entityHooks)
	}
	if c.world.Alive(store.Entity(e)) {
		if c.hooks.deleted == nil {
			c.hooks.deleted = map[store.Entity]*entityHooks{}
		}
		c.hooks.deleted[store.Entity(e)] = own
	}
	return own
}

// OnOwnerChanged runs fn when this player gains or loses an entity that it sees, after the hooks of
// the values that came with that.
func (c *Client) OnOwnerChanged(fn func(e ecs.Entity, owns bool)) (cancel func()) {
	return c.hooks.owner.Add(fn)
}

// AfterReplication runs fn when the buffer being applied is done, or at once if there is none.
func (c *Client) AfterReplication(fn func()) {
	switch {
	case fn == nil:
	case c.applying:
		c.hooks.after = append(c.hooks.after, fn)
	default:
		fn()
	}
}

// OnChanged runs fn with each value of id that arrives, the first included, once the whole frame is
// in the world.
func OnChanged[T any](c *Client, id ecs.Component[T], fn func(e ecs.Entity, v T)) (cancel func()) {
	return onValue(c, id, plain, valueOnly(fn))
}

// OverrideChanged runs fn in place of writing each value of id. The plain hooks still run.
func OverrideChanged[T any](c *Client, id ecs.Component[T], fn func(e ecs.Entity, v T)) (cancel func()) {
	return onValue(c, id, override, valueOnly(fn))
}

// OnPairChanged is OnChanged for the pairs of a relation.
func OnPairChanged[T any](c *Client, r pairs.Relation[T], fn func(e, target ecs.Entity, v T)) (cancel func()) {
	return onValue(c, r, plain, fn)
}

// OverridePairChanged is OverrideChanged for the pairs of a relation.
func OverridePairChanged[T any](c *Client, r pairs.Relation[T], fn func(e, target ecs.Entity, v T)) (cancel func()) {
	return onValue(c, r, override, fn)
}

// OnRemoved runs fn just before the server's removal of id from an entity is applied.
func (c *Client) OnRemoved(id ecs.ID, fn func(e ecs.Entity)) (cancel func()) {
	return c.onRemoval(id, plain, entityOnly(fn))
}

// OverrideRemoved runs fn in place of removing id. The plain hooks still run.
func (c *Client) OverrideRemoved(id ecs.ID, fn func(e ecs.Entity)) (cancel func()) {
	return c.onRemoval(id, override, entityOnly(fn))
}

// OnPairRemoved is OnRemoved for the pairs of a relation. It also runs when a pair's target goes.
func (c *Client) OnPairRemoved(relation ecs.ID, fn func(e, target ecs.Entity)) (cancel func()) {
	return c.onRemoval(relation, plain, fn)
}

// OverridePairRemoved is OverrideRemoved for the pairs of a relation.
func (c *Client) OverridePairRemoved(relation ecs.ID, fn func(e, target ecs.Entity)) (cancel func()) {
	return c.onRemoval(relation, override, fn)
}

func plain(h *valueHooks) *hooks.List[valueHook]    { return &h.plain }
func override(h *valueHooks) *hooks.List[valueHook] { return &h.overrides }

// valueOnly and entityOnly give a component's hook the shape of a pair's. Nil stays nil.
func valueOnly[T any](fn func(ecs.Entity, T)) func(e, target ecs.Entity, v T) {
	if fn == nil {
		return nil
	}
	return func(e, _ ecs.Entity, v T) { fn(e, v) }
}

func entityOnly(fn func(ecs.Entity)) func(e, target ecs.Entity) {
	if fn == nil {
		return nil
	}
	return func(e, _ ecs.Entity) { fn(e) }
}

// shareOf returns the share of id. If the id is not shared it returns nil and tells Config.OnError, since a hook
// on it would silently never run.
func (c *Client) shareOf(id ecs.ID) *share {
	sh := c.shares.byDef[store.KeyOf(id).Def]
	if sh == nil {
		c.cfg.OnError(fmt.Errorf("a hook on %v: %w", store.KeyOf(id), schema.ErrNotShared))
	}
	return sh
}

// onValue adds fn to the plain hooks or the overrides, as list chooses, that run when a value of id arrives.
func onValue[T any](
	c *Client, id ecs.ID, list func(*valueHooks) *hooks.List[valueHook], fn func(e, target ecs.Entity, v T),
) (cancel func()) {
	sh := c.shareOf(id)
	if sh == nil || fn == nil {
		return func() {}
	}
	decoded := sh.decoded.(*store.Column[T])
	return list(&sh.changed).Add(func(ev valueEvent) bool {
		fn(ecs.Entity(ev.entity), ecs.Entity(ev.target), decoded.Get(ev.value))
		return true
	})
}

// onRemoval adds fn to the plain hooks or the overrides, as list chooses, that run when a value of id is removed.
func (c *Client) onRemoval(
	id ecs.ID, list func(*valueHooks) *hooks.List[valueHook], fn func(e, target ecs.Entity),
) (cancel func()) {
	sh := c.shareOf(id)
	key := store.KeyOf(id)
	if sh == nil || fn == nil {
		return func() {}
	}
	return list(&sh.removed).Add(func(ev valueEvent) bool {
		if key.IsPair && key.Target != ev.target {
			return false
		}
		fn(ecs.Entity(ev.entity), ecs.Entity(ev.target))
		return true
	})
}
