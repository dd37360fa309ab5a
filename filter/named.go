package filter

import "github.com/facet/facet/internal/core/graph"

// Named has the players of its operand, and appears under a name in a server's Explain and in the
// inspector.
func Named(name string, of Input) Input {
	return &expression{[]Input{of}, func(g *graph.Graph, operands []*graph.Node) *graph.Node {
		return g.Named(name, operands[0])
	}}
}

// Named gives s itself a name and returns s. Unlike the function Named, it reaches every filter that
// uses s.
func (s *Source) Named(name string) *Source {
	if n := s.node().inner(); n.Graph() != nil {
		n.Rename(name)
	}
	return s
}
