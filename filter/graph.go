package filter

import (
	"errors"
	"fmt"

	"github.com/facet/facet/internal/core/graph"
)

// ErrUnknownPlayer is wrapped by the error of a call about a player who is not registered.
var ErrUnknownPlayer = errors.New("unknown player")

// Graph holds players and the filters over them. Every server has its own; make one to use or
// test filters with no world. A Graph and its nodes belong to one goroutine.
type Graph graph.Graph

// NewGraph returns a graph with no players.
func NewGraph() *Graph { return (*Graph)(graph.New()) }

func (g *Graph) inner() *graph.Graph { return (*graph.Graph)(g) }

func (g *Graph) compiler() compiler { return compiler{graph: g.inner()} }

// AddPlayer registers a new player.
func (g *Graph) AddPlayer() Player {
	p, _ := g.inner().AddPlayer()
	return Player(p)
}

// RemovePlayer takes p out of every filter, and drops its aliases.
func (g *Graph) RemovePlayer(p Player) { g.inner().RemovePlayer(graph.Player(p)) }

// AddPlayerAlias gives p an alias, and takes it from any earlier holder.
func (g *Graph) AddPlayerAlias(p Player, alias any) error {
	if _, ok := g.inner().Slot(graph.Player(p)); !ok {
		return fmt.Errorf("%w %d", ErrUnknownPlayer, p)
	}
	return g.inner().SetAlias(graph.Player(p), alias)
}

// RemovePlayerAlias takes an alias from its holder.
func (g *Graph) RemovePlayerAlias(alias any) { g.inner().RemoveAlias(alias) }

// SetGroup gives Group(key) its members; nil makes it nobody again. Members that are bad,
// relative or lead back to the group are an error, and make it a bad filter until the next call.
func (g *Graph) SetGroup(key any, members Input) error {
	if members == nil {
		return g.inner().SetGroup(key, nil)
	}
	return g.inner().SetGroup(key, g.compiler().one(members))
}

// Filter returns a source that starts as the union of what Source.Set accepts.
func (g *Graph) Filter(initial ...Input) *Source {
	return (*Source)(g.inner().Source(g.compiler().all(initial)...))
}

// Node returns in as a node of this graph. The node of a relative input answers as for an entity
// with no owner and no parent.
func (g *Graph) Node(in Input) *Node { return (*Node)(g.compiler().one(in)) }
