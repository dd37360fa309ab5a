package action

import "time"

// The game's program reads a Job from its standard input, and answers it with an Endpoint. Then it
// answers each Order with a Reply, until the input ends. All of them are JSON.

// A Job is the part that a process plays.
type Job struct {
	// Server is where the players that this process runs connect. A server's job has none.
	Server *Endpoint
	// InputRate is the setting of that name; 0 for the default.
	InputRate int
	// Diff sends positions with schema.Diff, in place of Delta.
	Diff bool
	// Bare, if set, replaces the game with quic-go alone.
	Bare *Sizes
}

// Sizes is the bytes of one send to a player, and of one input from it.
type Sizes struct{ Down, Up int }

// An Endpoint is where a server listens.
type Endpoint struct{ Addr, Fingerprint string }

// An Order is one thing for a process to do.
type Order struct {
	Verb Verb
	// Length is for Measure and CountAllocations.
	Length time.Duration
	// Profile, with Measure, names a file for a CPU profile.
	Profile string
}

// A Verb says what an Order is for.
type Verb int

const (
	// Measure asks for the Counters of the time that follows.
	Measure Verb = iota
	// CountAllocations asks a server for Facet's allocations in the time that follows.
	CountAllocations
	// Rest stops all movement, and asks for the views.
	Rest
)

// A Reply holds what its Order asked for.
type Reply struct {
	Counters
	// Allocations is those of a tick, by the function that made them.
	Allocations map[string]float64
	// Views is by player.
	Views map[uint64]Digest
}

// Counters describes a stretch of time in one process. Traffic is what it sent.
type Counters struct {
	Length       time.Duration
	CPU, TickCPU time.Duration // of the process, and of the game's goroutine

	Payload        uint64 // bytes that the carrier was given
	Bytes, Packets uint64 // with QUIC's headers and acknowledgements
	MissedInputs   uint64

	// UpdateRate is the updates a second of a creature in view, for the player who got fewest.
	UpdateRate float64
	// Clock is by how many ticks the game's clock is ahead of the machine's, on average. The players'
	// less the server's is the time from an input to its effect.
	Clock float64
}
