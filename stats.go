package facet

// Stats counts what a Net has done since New. A host counts both ends of its own player's link.
type Stats struct {
	BytesReceived, BytesSent uint64
	// Snapshots is the frames and datagrams applied to View.
	Snapshots uint64
	// Pauses is how often a player fell behind, and Resyncs how often one asked for a full state.
	Pauses, Resyncs uint64

	// With package predict, on a client: how many ticks it runs ahead of the server, how often
	// prediction was put right, and the largest such jump.
	Lead              float64
	Corrections       uint64
	LargestCorrection float64
	// With package predict, on the server: the inputs that were due, and those that were late.
	Inputs, MissedInputs uint64

	Refused Refusals
}

// Refusals counts what a server has turned away.
type Refusals struct {
	Joins     uint64 // for any reason, those below included
	Tokens    uint64 // forged or expired
	Malformed uint64 // hellos that were garbage, too large or too slow, and bad packets and records
	Floods    uint64 // datagrams and links over Config.InboundRate
	Direction uint64 // messages that players may not send
	Rate      uint64 // messages over their rate
	Refs      uint64 // that named nothing that the player sees
	Writes    uint64
	Inputs    uint64
}

// Stats returns the counters.
func (n *Net) Stats() Stats {
	s, g, gate := n.host.stats, &n.game, &n.host.gate
	s.BytesSent, s.BytesReceived = n.totals.Sent, n.totals.Received
	s.Lead, s.Corrections, s.LargestCorrection = g.Lead, g.Corrections, g.LargestCorrection
	s.Inputs, s.MissedInputs, s.Refused.Inputs = g.Inputs, g.MissedInputs, g.RefusedInputs
	s.Refused.Joins, s.Refused.Tokens = gate.refused.joins.Load(), gate.refused.tokens.Load()
	s.Refused.Malformed += gate.refused.malformed.Load()
	return s
}
