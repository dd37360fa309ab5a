package graph

// Verdict is a node's answer about one player.
type Verdict uint8

// The verdicts. Spoilt is an Out that no complement or union turns into In.
const (
	Out Verdict = iota
	In
	Spoilt
)

func verdictOf(in bool) Verdict {
	if in {
		return In
	}
	return Out
}

// Question asks about a player and, for relative nodes, an entity.
type Question struct {
	Player Player
	Owner  Player
	Parent Verdict // whether the player sees the entity's parent
}

// Test answers for the present, whether or not n is in use, and computes no set.
func (n *Node) Test(q Question) Verdict {
	if n.graph.members[q.Player] == nil {
		return Out
	}
	n.graph.stamp++
	return n.test(q, n.graph.stamp)
}

func (n *Node) test(q Question, stamp uint64) Verdict {
	if n.stamp != stamp {
		verdict := n.decide(q, stamp)
		n.stamp = stamp
		n.verdict = verdict
	}
	return n.verdict
}

func (n *Node) decide(q Question, stamp uint64) Verdict {
	if n.err != nil {
		return Spoilt
	}
	switch g := n.graph; n.op {
	case opLiteral, opSource:
		return verdictOf(n.has(q.Player))
	case opAlias:
		return verdictOf(g.aliases[n.key] == q.Player)
	case opFunc:
		return verdictOf(n.ask(q.Player))
	case opGroup:
		return g.groupMembers(n.key).test(q, stamp)
	case opOwner, opOwnerGroup:
		return g.ofOwner(n.op, q.Owner).test(q, stamp)
	case opParent:
		return q.Parent
	}
	in := 0
	for _, input := range n.inputs {
		switch input.test(q, stamp) {
		case Spoilt:
			return Spoilt
		case In:
			in++
		}
	}
	switch n.op {
	case opAnd:
		return verdictOf(in == len(n.inputs))
	case opOr, opNamed:
		return verdictOf(in > 0)
	}
	return verdictOf(in == 0)
}
