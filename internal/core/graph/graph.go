// Package graph is the mechanism behind package filter: players, and a lazy graph of sets of them.
//
// A Node starts as a plain expression, which can be asked about one player and is garbage once
// nothing refers to it. Intern turns it into a node in use: there is one of those for each
// distinct expression, it is linked from its inputs, and Refresh keeps its value current.
package graph

import (
	"errors"
	"maps"
	"slices"

	"github.com/facet/facet/internal/core/bitset"
)

// Player is issued from 1 upward and never reused.
type Player uint32

// ErrBad is wrapped by the error of every bad filter.
var ErrBad = errors.New("bad filter")

type member struct {
	slot    uint32
	node    *Node // the literal with just this player
	aliases []any
}

// Graph holds players and the nodes in use.
type Graph struct {
	// Nodes that are always in use. Owner, OwnerGroup and Parent are relative.
	All, Nobody, Bad, Owner, OwnerGroup, Parent *Node

	issued    Player
	members   map[Player]*member
	slots     []Player // 0: free
	freeSlots []uint32
	// mentions lists the leaves in use that name each player, so that a join, a leave or a full
	// state visits only those.
	mentions map[Player]map[*Node]struct{}
	aliases  map[any]Player
	groups   map[any]*Node
	failures int // sources whose last Set failed, and groups whose members were refused

	nodes   []*Node // in use, by ID
	freeIDs []uint32
	shapes  map[string]*Node // literals and expressions in use
	keyed   map[keyedLeaf]*Node
	funcs   []*Node
	idle    []*Node // perhaps unused
	dirty   []*Node
	changed []*Node

	stamp   uint64 // numbers each walk, so that it visits a shared node once
	arena   bitset.Arena
	shape   []byte
	pending []*Node
}

// New returns a graph with no players.
func New() *Graph {
	g := &Graph{
		members:  map[Player]*member{},
		mentions: map[Player]map[*Node]struct{}{},
		aliases:  map[any]Player{},
		groups:   map[any]*Node{},
		nodes:    []*Node{nil},
		shapes:   map[string]*Node{},
		keyed:    map[keyedLeaf]*Node{},
	}
	keep := func(n *Node) *Node { return g.Intern(n).Retain() }
	g.All = keep(g.Literal(nil, true))
	g.Nobody = keep(g.Literal(nil, false))
	g.Bad = keep(g.Fail("it was refused when it was set"))
	g.Owner = keep(&Node{graph: g, op: opOwner, needs: needsOwner})
	g.OwnerGroup = keep(&Node{graph: g, op: opOwnerGroup, needs: needsOwner})
	g.Parent = keep(&Node{graph: g, op: opParent, needs: needsParent})
	return g
}

// AddPlayer registers a player and gives it a slot, which a leaver may have had before.
func (g *Graph) AddPlayer() (Player, uint32) {
	g.issued++
	p := g.issued
	slot := uint32(len(g.slots))
	if n := len(g.freeSlots); n > 0 {
		slot = g.freeSlots[n-1]
		g.freeSlots = g.freeSlots[:n-1]
		g.slots[slot] = p
	} else {
		g.slots = append(g.slots, p)
	}
	g.members[p] = &member{slot: slot}
	g.relist(p, slot, true)
	return p, slot
}

// SkipPlayers makes every later player's number higher than last. Those passed over count as gone.
func (g *Graph) SkipPlayers(last Player) { g.issued = max(g.issued, last) }

// RemovePlayer takes p out of every filter, with its aliases and its owner group.
func (g *Graph) RemovePlayer(p Player) {
	m := g.members[p]
	if m == nil {
		return
	}
	for len(m.aliases) > 0 {
		g.RemoveAlias(m.aliases[len(m.aliases)-1])
	}
	g.relist(p, m.slot, false)
	delete(g.mentions, p)
	delete(g.members, p)
	g.assign(ownerGroup(p), nil)
	g.slots[m.slot] = 0
	g.freeSlots = append(g.freeSlots, m.slot)
}

// relist goes by ID, since the order of changes decides the order of a frame's chunks.
func (g *Graph) relist(p Player, slot uint32, listed bool) {
	leaves := slices.AppendSeq(g.pending, maps.Keys(g.mentions[p]))
	slices.SortFunc(leaves, byID)
	for _, leaf := range leaves {
		leaf.putSlot(slot, listed)
	}
	g.pending = forget(leaves)
}

// Slot returns p's place in the values of nodes, and whether p is registered.
func (g *Graph) Slot(p Player) (uint32, bool) {
	if m := g.members[p]; m != nil {
		return m.slot, true
	}
	return 0, false
}

// gone reports whether p can never be a member of anything.
func (g *Graph) gone(p Player) bool { return p <= g.issued && g.members[p] == nil }

// Players returns the registered players in ascending order.
func (g *Graph) Players() []Player {
	players := slices.DeleteFunc(slices.Clone(g.slots), func(p Player) bool { return p == 0 })
	slices.Sort(players)
	return players
}

// ByID returns the node in use with this ID, or nil for 0.
func (g *Graph) ByID(id uint32) *Node { return g.nodes[id] }
