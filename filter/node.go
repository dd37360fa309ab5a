package filter

import (
	"fmt"

	"github.com/facet/facet/internal/core/graph"
)

// Node is a set of players that follows its inputs. One that nothing refers to is garbage.
type Node graph.Node

var errNilNode = fmt.Errorf("%w: a nil or zero Node or Source", ErrBad)

func (n *Node) inner() *graph.Node { return (*graph.Node)(n) }

func (n *Node) compile(c compiler) *graph.Node {
	switch n.inner().Graph() {
	case c.graph:
		return n.inner()
	case nil:
		return c.graph.Fail("a nil or zero Node or Source")
	}
	return c.graph.Fail("a node of another server")
}

// derive combines n with operands, which must not be relative: a Node belongs to no entity.
func (n *Node) derive(with []Input, combine func(g *graph.Graph, operands []*graph.Node) *graph.Node) *Node {
	g := n.inner().Graph()
	if g == nil {
		return nil
	}
	return absolute(combine(g, compiler{graph: g}.all(with)))
}

// absolute returns n, or a bad node if n is relative to an entity.
func absolute(n *graph.Node) *Node {
	if n.Relative() {
		n = n.Graph().Fail("Owner, NotOwner, OwnerGroup and Parent combine through AnyOf, AllOf and Not only")
	}
	return (*Node)(n)
}

// Filter returns the members of n that every operand has too.
func (n *Node) Filter(with ...Input) *Node {
	return n.derive(with, func(g *graph.Graph, operands []*graph.Node) *graph.Node {
		return g.And(append(operands, n.inner())...)
	})
}

// Extend returns the members of n and those of every operand.
func (n *Node) Extend(with ...Input) *Node {
	return n.derive(with, func(g *graph.Graph, operands []*graph.Node) *graph.Node {
		return g.Or(append(operands, n.inner())...)
	})
}

// Exclude returns the members of n that no operand has.
func (n *Node) Exclude(with ...Input) *Node {
	return n.derive(with, func(g *graph.Graph, operands []*graph.Node) *graph.Node {
		return g.And(n.inner(), g.Not(g.Or(operands...)))
	})
}

// Contains reports whether p is a member now.
func (n *Node) Contains(p Player) bool {
	return n.inner().Graph() != nil && n.inner().Test(graph.Question{Player: graph.Player(p)}) == graph.In
}

// Members returns the registered players, ready or not, that are members now, in ascending order.
func (n *Node) Members() []Player {
	var members []Player
	if g := n.inner().Graph(); g != nil {
		for _, p := range g.Players() {
			if n.Contains(Player(p)) {
				members = append(members, Player(p))
			}
		}
	}
	return members
}

// Err returns why n is a bad filter now, or nil.
func (n *Node) Err() error {
	if n.inner().Graph() == nil {
		return errNilNode
	}
	return n.inner().Err()
}
