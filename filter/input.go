// Package filter says which players get what.
//
// An Input describes a set of players. A Source is a set that the game writes, and a Node is one
// derived from others; both follow their inputs for as long as they are used, and neither needs
// closing. Writing a source computes nothing: a server's next collect works out what changed.
//
// Filters fail closed. A nil operand, a node of another server or an empty AllOf makes a bad
// filter, which has no members, and so has everything derived from it, complements included.
package filter

import (
	"slices"

	"github.com/facet/facet/internal/core/graph"
)

// ErrBad is wrapped by the error of every bad filter.
var ErrBad = graph.ErrBad

// Input is a set of players: a Player, Func, *Source or *Node, or one of this package's variables
// and functions.
type Input interface {
	compile(c compiler) *graph.Node
}

// Player is issued by the server from 1 upward and never reused. 0 is nobody.
type Player uint32

func (p Player) compile(c compiler) *graph.Node { return c.graph.Single(graph.Player(p)) }

// Func is the players for which it returns true. It is asked again about every player at each
// collect, separately for each call that it was passed to; to use one on many entities, make it a
// Node first. It must not change the world or collect.
type Func func(Player) bool

func (f Func) compile(c compiler) *graph.Node {
	if f == nil {
		return c.graph.Fail("a nil Func")
	}
	return c.graph.Func(func(p graph.Player) bool { return f(Player(p)) })
}

// builtin is a set that every graph has.
type builtin uint8

const (
	all builtin = iota
	owner
	ownerGroup
	parent
)

func (b builtin) compile(c compiler) *graph.Node {
	g := c.graph
	return [...]*graph.Node{all: g.All, owner: g.Owner, ownerGroup: g.OwnerGroup, parent: g.Parent}[b]
}

// All is every player.
var All Input = all

// These are relative to the entity being filtered, and combine through AnyOf, AllOf and Not only.
var (
	// Owner is the entity's owner; with none, nobody.
	Owner Input = owner
	// NotOwner is everyone but the entity's owner.
	NotOwner = Not(Owner)
	// OwnerGroup is the group that SetOwnerGroup gave the entity's owner; by default the owner alone.
	OwnerGroup Input = ownerGroup
	// Parent is whoever sees the entity's pairs.ChildOf target; with none, nobody.
	Parent Input = parent
)

// literal is a fixed list of players or, with except, everyone else.
type literal struct {
	players []Player
	except  bool
}

func (l *literal) compile(c compiler) *graph.Node {
	players := make([]graph.Player, len(l.players))
	for i, p := range l.players {
		players[i] = graph.Player(p)
	}
	return c.graph.Literal(players, l.except)
}

// Only is the given players; with none, nobody.
func Only(players ...Player) Input { return &literal{players: slices.Clone(players)} }

// Except is everyone but the given players, later joiners included.
func Except(players ...Player) Input { return &literal{players: slices.Clone(players), except: true} }

// keyed is an alias or a group, which its key names.
type keyed struct {
	key   any
	group bool
}

func (k *keyed) compile(c compiler) *graph.Node {
	if k.group {
		return c.graph.Group(k.key)
	}
	return c.graph.Alias(k.key)
}

// Alias is whoever holds the alias, now or later. The key must be comparable.
func Alias(key any) Input { return &keyed{key: key} }

// Group is what SetGroup gives the key, now or later; until then nobody. The key must be comparable.
//
// While its members are bad, so is the group. A Set call then returns an error and shows its item to
// nobody, but goes on following the group.
func Group(key any) Input { return &keyed{key: key, group: true} }

// expression is an Input that combines other inputs.
type expression struct {
	of      []Input
	combine func(g *graph.Graph, operands []*graph.Node) *graph.Node
}

func (e *expression) compile(c compiler) *graph.Node {
	if n := c.seen[e]; n != nil {
		return n
	}
	c.depth++
	if c.depth == shallow {
		c.seen = map[*expression]*graph.Node{}
	}
	n := e.combine(c.graph, c.all(e.of))
	if c.seen != nil {
		c.seen[e] = n
	}
	return n
}

// AnyOf is the union of its operands; with none, nobody.
func AnyOf(of ...Input) Input {
	return &expression{slices.Clone(of), func(g *graph.Graph, operands []*graph.Node) *graph.Node {
		return g.Or(operands...)
	}}
}

// AllOf is the intersection of its operands. With none it is a bad filter rather than everyone.
func AllOf(of ...Input) Input {
	return &expression{slices.Clone(of), func(g *graph.Graph, operands []*graph.Node) *graph.Node {
		if len(operands) == 0 {
			return g.Fail("AllOf with no operands")
		}
		return g.And(operands...)
	}}
}

// Not is everyone that its operand does not have. Of a bad filter it is still bad.
func Not(of Input) Input {
	return &expression{[]Input{of}, func(g *graph.Graph, operands []*graph.Node) *graph.Node {
		return g.Not(operands[0])
	}}
}
