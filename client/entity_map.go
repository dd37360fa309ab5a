package client

import (
	"fmt"
	"maps"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/wire"
)

// replica is what the client has for one of the server's entity indexes.
type replica struct {
	generation uint32 // 0: nothing
	row        uint32 // the index of the client's entity or of its stand-in, or store.SkipRow
}

// local is what the client knows of one of its own entities.
type local struct {
	ref     store.Entity // 0: it is not the server's
	arrived bool         // as opposed to registered in advance
	global  bool
	owned   bool
	going   bool // in this frame

	identity wire.Identity // the global or custom id that it arrived with
}

// replicas maps entities both ways.
type replicas struct {
	// Low server indexes are in dense, which is never much longer than count: a client's memory
	// must follow the entities that it was sent, not the size of an index.
	dense  []replica
	sparse map[uint32]replica
	count  int

	locals     bitset.Paged[local]
	registered map[store.Entity]store.Entity // by Ref, until it arrives
}

// dense may have denseFloor entries, and denseFactor more for each replica.
const denseFloor, denseFactor = 256, 8

func (r *replicas) get(index uint32) replica {
	if uint(index) < uint(len(r.dense)) {
		return r.dense[index]
	}
	return r.sparse[index]
}

func (r *replicas) set(index uint32, to replica) {
	if r.get(index).generation != 0 {
		r.count--
	}
	if to.generation != 0 {
		r.count++
	}
	if limit := denseFloor + denseFactor*r.count; uint(index) >= uint(len(r.dense)) && uint(index) < uint(limit) && limit >= 2*len(r.dense) {
		r.dense = bitset.Extend(r.dense, max(2*len(r.dense), int(index)+1))
		maps.DeleteFunc(r.sparse, func(i uint32, moved replica) bool {
			fits := uint(i) < uint(len(r.dense))
			if fits {
				r.dense[i] = moved
			}
			return fits
		})
	}
	switch {
	case uint(index) < uint(len(r.dense)):
		r.dense[index] = to
	case to.generation == 0:
		delete(r.sparse, index)
	case r.sparse == nil:
		r.sparse = map[uint32]replica{index: to}
	default:
		r.sparse[index] = to
	}
}

// dropSkipped forgets the entities that the client does not keep, so that they can appear again.
func (r *replicas) dropSkipped() {
	for index, known := range r.dense {
		if known.row == store.SkipRow {
			r.set(uint32(index), replica{})
		}
	}
	for index, known := range r.sparse {
		if known.row == store.SkipRow {
			r.set(index, replica{})
		}
	}
}

// localOf returns what is known of e, which may be dead.
func (c *Client) localOf(e store.Entity) local {
	if !c.world.Alive(e) {
		return local{}
	}
	return c.replicas.locals.Get(e.Index())
}

func (c *Client) isMapped(e store.Entity) bool { return c.localOf(e).arrived }

func (c *Client) mappedEntities() (mapped []store.Entity) {
	for row := range 64 * c.replicas.locals.Pages() {
		if c.replicas.locals.Get(row).arrived {
			mapped = append(mapped, c.world.At(row))
		}
	}
	return mapped
}

func (c *Client) mapEntity(e, ref store.Entity, global bool) {
	c.replicas.set(ref.Index(), replica{ref.Generation(), e.Index()})
	*c.replicas.locals.At(e.Index()) = local{ref: ref, arrived: true, global: global}
}

// unmap makes e an ordinary entity. What the server goes on sending for it is skipped.
func (c *Client) unmap(e store.Entity) {
	r := &c.replicas
	l := c.localOf(e)
	if l.ref == 0 {
		return
	}
	*r.locals.At(e.Index()) = local{}
	if !l.arrived {
		delete(r.registered, l.ref)
		return
	}
	c.eachHeld(e, c.release)
	if r.get(l.ref.Index()) == (replica{l.ref.Generation(), e.Index()}) {
		r.set(l.ref.Index(), replica{l.ref.Generation(), store.SkipRow})
	}
}

// watcher is the client as a store.Watcher.
type watcher struct{ *Client }

func (watcher) Changed(*store.Rows, bitset.Sparse, bitset.Sparse) {}

func (w watcher) Deleting(doomed []store.Entity) {
	for _, e := range doomed {
		if l := w.localOf(e); w.standIns.enabled && l.arrived && !l.going {
			w.standInFor(e)
		}
		w.unmap(e)
		delete(w.hooks.deleted, e)
	}
}

// GetClientEntity returns the client's entity for r.
func (c *Client) GetClientEntity(r globalid.Ref) (ecs.Entity, bool) {
	ref := store.Entity(r)
	if known := c.replicas.get(ref.Index()); known.generation != 0 && known.generation == ref.Generation() && c.world.InUse(known.row) {
		return ecs.Entity(c.world.At(known.row)), true
	}
	if e := c.events.lingering[ref]; c.isMapped(e) {
		return ecs.Entity(e), true
	}
	e, ok := c.replicas.registered[ref]
	return ecs.Entity(e), ok
}

// GetServerEntity returns the server's name for e.
func (c *Client) GetServerEntity(e ecs.Entity) (globalid.Ref, bool) {
	ref := c.localOf(store.Entity(e)).ref
	return globalid.Ref(ref), ref != 0
}

// RegisterEntity adopts e as r, before r arrives, for what the client spawned first. It beats a
// global or custom id. Once r has come and gone, e is deleted like any other copy.
func (c *Client) RegisterEntity(e ecs.Entity, r globalid.Ref) error {
	entity, ref := store.Entity(e), store.Entity(r)
	switch other, taken := c.GetClientEntity(r); {
	case c.closed:
		return ErrClosed
	case taken && other == e:
		return nil
	case taken:
		return fmt.Errorf("%w %v: Ref %v is entity %v already", ErrCannotAdopt, e, r, other)
	case ref.Generation() == 0:
		return fmt.Errorf("%w %v: %v is no Ref", ErrCannotAdopt, e, r)
	}
	if err := c.checkAdoptable(entity); err != nil {
		return err
	}
	if c.replicas.registered == nil {
		c.replicas.registered = map[store.Entity]store.Entity{}
	}
	c.replicas.registered[ref] = entity
	*c.replicas.locals.At(entity.Index()) = local{ref: ref}
	return nil
}

func (c *Client) checkAdoptable(e store.Entity) error {
	switch ref := c.localOf(e).ref; {
	case !c.world.Alive(e):
		return fmt.Errorf("%w %v: it is not alive", ErrCannotAdopt, e)
	case ref != 0:
		return fmt.Errorf("%w %v: it is Ref %v already", ErrCannotAdopt, e, ref)
	}
	return nil
}

// UnregisterEntity makes e an ordinary entity, as it is. The server's entity is then skipped until
// it next appears, or until a full state.
func (c *Client) UnregisterEntity(e ecs.Entity) { c.unmap(store.Entity(e)) }

// rowOf returns the index of the client's entity for a server index on the stream, or
// store.SkipRow. An index that the client was never given is a fault.
func (c *Client) rowOf(index uint32) uint32 {
	known := c.replicas.get(index)
	if known.generation == 0 {
		c.faults.add(func() error { return fmt.Errorf("the server named entity index %d, which it has not sent", index) })
		return store.SkipRow
	}
	return known.row
}
