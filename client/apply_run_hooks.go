package client

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/hooks"
	"github.com/facet/facet/internal/core/store"
)

// valueEvent is a component or pair that has changed or is being removed.
type valueEvent struct {
	share          *share
	entity, target store.Entity
	value          uint32 // its row in share.decoded
	unwritten      bool   // it waits for an override
}

// valueHook reports whether the event was one of those that it is for.
type valueHook func(valueEvent) bool

type valueHooks struct{ plain, overrides hooks.List[valueHook] }

func (h *valueHooks) empty() bool { return h.plain.Empty() && h.overrides.Empty() }

func (h *valueHooks) runPlain(c *Client, ev valueEvent) { c.run(&h.plain, ev) }

func (h *valueHooks) runOverrides(c *Client, ev valueEvent) bool { return c.run(&h.overrides, ev) }

func (c *Client) run(list *hooks.List[valueHook], ev valueEvent) (ran bool) {
	for fn := range list.All() {
		ran = c.concerns(ev) && fn(ev) || ran
	}
	return ran
}

// concerns reports whether an earlier hook has left the event's entities in place.
func (c *Client) concerns(ev valueEvent) bool {
	return c.isMapped(ev.entity) && (ev.target == 0 || c.isMapped(ev.target))
}

type entityHooks struct{ plain, overrides hooks.List[func(ecs.Entity)] }

type clientHooks struct {
	added   hooks.List[func(ecs.Entity)]
	gone    hooks.List[func(ecs.Entity, bool)]
	owner   hooks.List[func(ecs.Entity, bool)]
	deleted map[store.Entity]*entityHooks
	after   []func()
}

// events is what the hooks are to hear of the buffer being applied.
type events struct {
	going         []going
	added, owners []store.Entity
	values        []valueEvent
	later         []func()
	fired         bool // later has run
	// wereDeleted has the Refs of the stand-ins that a full state has ended.
	wereDeleted map[store.Entity]bool
	// These go only after tap.Client.Between has run.
	late      []going
	lingering map[store.Entity]store.Entity // by Ref
}

func (c *Client) runDeletionHooks(g going) {
	if own := c.hooks.deleted[g.entity]; own != nil {
		for fn := range own.plain.All() {
			if c.isMapped(g.entity) {
				fn(ecs.Entity(g.entity))
			}
		}
	}
	for fn := range c.hooks.gone.All() {
		if c.isMapped(g.entity) {
			fn(ecs.Entity(g.entity), g.destroyed)
		}
	}
}

func (c *Client) runDeletionOverrides(e store.Entity) (ran bool) {
	if own := c.hooks.deleted[e]; own != nil {
		for fn := range own.overrides.All() {
			ran = true
			if c.isMapped(e) {
				fn(ecs.Entity(e))
			}
		}
	}
	return ran
}

func (c *Client) later(fn func()) {
	if c.applying && !c.events.fired {
		c.events.later = append(c.events.later, fn)
	} else {
		fn()
	}
}

// fireEvents runs once the buffer's own writes are in the world. Overrides come first, since what
// they do stands for the rest of those writes.
func (c *Client) fireEvents() {
	for _, ev := range c.events.values {
		if ev.unwritten && !ev.share.changed.runOverrides(c, ev) && c.concerns(ev) {
			if err := c.store(ev); err != nil { // its override was cancelled meanwhile
				c.blame(ev, err)
			}
		}
	}
	for i := 0; i < len(c.events.later); i++ {
		c.events.later[i]()
	}
	c.events.fired = true
	for _, e := range c.events.added {
		for fn := range c.hooks.added.All() {
			if c.isMapped(e) {
				fn(ecs.Entity(e))
			}
		}
	}
	for _, ev := range c.events.values {
		ev.share.changed.runPlain(c, ev)
	}
	for _, e := range c.events.owners {
		for fn := range c.hooks.owner.All() {
			if l := c.localOf(e); l.arrived {
				fn(ecs.Entity(e), l.owned)
			}
		}
	}
}

// keptEvents is how many events of a kind there is always room for.
const keptEvents = 1 << 14

func (c *Client) clearEvents() {
	e := &c.events
	for _, ev := range e.values {
		ev.share.decoded.Zero(ev.value)
		ev.share.pending = 0
	}
	e.late = emptied(e.late)
	e.later = nil
	e.fired = false
	e.wereDeleted = nil
	clear(e.lingering)
	e.going = emptied(e.going)
	e.added = emptied(e.added)
	e.owners = emptied(e.owners)
	e.values = emptied(e.values)
}

// emptied lets go of a long list that the last buffer made little use of.
func emptied[T any](list []T) []T {
	if cap(list) > max(keptEvents, 4*len(list)) {
		return nil
	}
	return list[:0]
}
