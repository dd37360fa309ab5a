package graph

// Bind returns the node in use that the node in use n stands for on an entity with this owner (0
// for none), whose parent is seen by the members of parent.
func (g *Graph) Bind(n *Node, owner Player, parent *Node) *Node {
	if !n.Relative() {
		return n
	}
	g.stamp++
	return g.bind(n, owner, parent)
}

func (g *Graph) bind(n *Node, owner Player, parent *Node) *Node {
	switch {
	case !n.Relative():
		return n
	case n.op == opNamed:
		return g.bind(n.inputs[0], owner, parent)
	case n.op == opParent:
		return parent
	case n.op == opOwner, n.op == opOwnerGroup:
		return g.Intern(g.ofOwner(n.op, owner))
	case n.stamp != g.stamp:
		start := len(g.pending)
		for _, in := range n.inputs {
			in = g.bind(in, owner, parent)
			g.pending = append(g.pending, in)
		}
		n.stamp = g.stamp
		n.bound = g.combine(n.op, start)
	}
	return n.bound
}

func (g *Graph) ofOwner(op op, owner Player) *Node {
	switch {
	case owner == 0:
		return g.Nobody
	case op == opOwner:
		return g.Single(owner)
	}
	return g.Group(ownerGroup(owner))
}
