package facet

import "github.com/facet/facet/transport"

// Simulate puts a bad network on this Net's links, present and future, in both directions: that to
// its server, loopback included, and those of players elsewhere. Zero conditions take it away.
func (n *Net) Simulate(conditions transport.Conditions) error {
	probe, _ := transport.Pipe()
	checked, err := transport.Condition(probe, conditions, 0)
	if err != nil {
		return err
	}
	_ = checked.Close(0, "")
	n.conditions = conditions
	n.guest.link.condition(conditions)
	for _, p := range n.host.players {
		if !p.local {
			p.link.condition(conditions)
		}
	}
	return nil
}

// seededConn is a link of package facettest, whose losses must be the same in every run.
type seededConn interface{ Conditioner() *transport.Conditioner }

func (l *link) condition(c transport.Conditions) {
	if seeded, ok := l.conn.(seededConn); ok {
		l.conditioner = seeded.Conditioner()
	}
	switch {
	case l.conditioner != nil:
		_ = l.conditioner.Set(c) // Simulate has checked it
	case l.conn != nil && c != transport.Conditions{}:
		l.conditioner, _ = transport.Condition(l.conn, c, randomNumber())
		l.conn = l.conditioner
	}
}
