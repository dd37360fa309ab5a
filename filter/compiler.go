package filter

import "github.com/facet/facet/internal/core/graph"

// compiler turns inputs into nodes of one graph.
type compiler struct {
	graph *graph.Graph
	depth int
	// seen holds deeply nested expressions, so that one that is used in many places is compiled once.
	seen map[*expression]*graph.Node
}

// shallow is the depth of nesting below which a compiler needs no map.
const shallow = 4

// one returns the node for an input. A nil input gives a bad node.
func (c compiler) one(in Input) *graph.Node {
	switch v := in.(type) {
	case nil:
		return c.graph.Fail("a nil Input")
	case *Player: // a pointer has the methods of what it points at
		if v == nil {
			return c.graph.Fail("a nil *Player")
		}
	case *Func:
		if v == nil {
			return c.graph.Fail("a nil *Func")
		}
	}
	return in.compile(c)
}

func (c compiler) all(inputs []Input) []*graph.Node {
	nodes := make([]*graph.Node, len(inputs))
	for i, in := range inputs {
		nodes[i] = c.one(in)
	}
	return nodes
}
