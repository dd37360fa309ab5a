package graph

// Bind turns a relative node into the set of players that it means for one entity. The entity has this owner, or 0
// for none, and the members of parent see its parent. Both n and the result are nodes in use.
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

// ofOwner returns what Owner or OwnerGroup, as op says, means for an entity with this owner.
func (g *Graph) ofOwner(op op, owner Player) *Node {
	switch {
	case owner == 0:
		return g.Nobody
	case op == opOwner:
		return g.Single(owner)
	}
	return g.Group(ownerGroup(owner))
}
