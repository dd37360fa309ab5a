package client

import (
	"maps"
	"slices"

	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/wire"
)

// standIn takes the place of a copy that the game has deleted, until the server next sends something
// about it. It has a reserved index of the world, where its values are held and updated like any
// others, but never written to the world.
type standIn struct {
	entity   store.Entity // reserved
	ref      store.Entity
	identity wire.Identity
	owned    bool

	madeIn uint64 // standIns.buffers when the game deleted the copy
	due    bool   // it is in standIns.due
}

// standIns holds the client's stand-ins, by their reserved index of the world.
type standIns struct {
	// enabled is access.Client.ReturnDeleted, as of the last moment at which the client held nothing.
	enabled bool
	buffers uint64 // counts the calls to apply a buffer
	byRow   map[uint32]*standIn
	due     []*standIn // those that return with the buffer being applied
}

// entityAt returns the copy or the stand-in that has an index of the world.
func (c *Client) entityAt(row uint32) store.Entity {
	if c.world.InUse(row) {
		return c.world.At(row)
	}
	if s := c.standIns.byRow[row]; s != nil {
		return s.entity
	}
	return 0
}

// refOf returns the server's name for a copy or a stand-in.
func (c *Client) refOf(e store.Entity) store.Entity {
	if s := c.standIns.byRow[e.Index()]; s != nil {
		return s.ref
	}
	return c.localOf(e).ref
}

// standInFor makes a stand-in for the copy e, which the game is deleting.
func (c *Client) standInFor(e store.Entity) {
	ss := &c.standIns
	l := c.localOf(e)
	s := &standIn{entity: c.world.Reserve(), ref: l.ref, identity: l.identity, owned: l.owned, madeIn: ss.buffers}
	if ss.byRow == nil {
		ss.byRow = map[uint32]*standIn{}
	}
	ss.byRow[s.entity.Index()] = s
	c.moveHeld(e, s.entity)
	c.replicas.set(l.ref.Index(), replica{l.ref.Generation(), s.entity.Index()})
}

// noteChange reports whether a stand-in has the row, and if so makes it due to return with this buffer. The
// exception is a stand-in that a hook or an observer made during this same buffer: the game has just deleted that
// copy, and the rest of the buffer does not bring it back.
func (ss *standIns) noteChange(row uint32) bool {
	s := ss.byRow[row]
	if s != nil && !s.due && s.madeIn != ss.buffers {
		s.due = true
		ss.due = append(ss.due, s)
	}
	return s != nil
}

// changesStandIn is noteChange for both ends of a value.
func (c *Client) changesStandIn(ev valueEvent) bool {
	source := c.standIns.noteChange(ev.entity.Index())
	target := ev.target != 0 && c.standIns.noteChange(ev.target.Index())
	return source || target
}

// skipStandIns is noteChange for many rows. It replaces those of stand-ins with store.SkipRow.
func (c *Client) skipStandIns(rows []uint32) {
	if len(c.standIns.byRow) == 0 {
		return
	}
	for i, row := range rows {
		if !c.world.InUse(row) && c.standIns.noteChange(row) {
			rows[i] = store.SkipRow
		}
	}
}

// dropStandIn forgets s and the values that it holds. The caller must update the replica at its server index.
func (c *Client) dropStandIn(s *standIn) {
	c.eachHeld(s.entity, c.release)
	delete(c.standIns.byRow, s.entity.Index())
	c.world.Unreserve(s.entity)
	s.due = false
}

// dropStandIns forgets every stand-in, and returns their Refs.
func (c *Client) dropStandIns() map[store.Entity]bool {
	refs := map[store.Entity]bool{}
	for _, row := range slices.Sorted(maps.Keys(c.standIns.byRow)) {
		s := c.standIns.byRow[row]
		refs[s.ref] = true
		c.dropStandIn(s)
		c.replicas.set(s.ref.Index(), replica{})
	}
	return refs
}
