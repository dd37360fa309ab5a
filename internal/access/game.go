package access

import (
	"time"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/schema/spec"
)

// Game is the inside of a facet.Net.
type Game struct {
	Tools

	Declarations []*spec.Declaration
	// Timeline is nil until package predict is used with this Net.
	Timeline Timeline
	// Rates are the server's: the Net's own, or those of the one that it has joined.
	Rates Rates
	// Ticks is the server's tick. On a client it is the newest one heard of.
	Ticks uint64
	// Report hands a fault to the Net's error event.
	Report func(error)
	// TellViewers sends a timeline's record, after the next frame, to the players for which may holds both
	// now and in that frame.
	TellViewers func(may func(filter.Player) bool, body []byte)
	// MaxCatchUp is the most ticks that one Update may run.
	MaxCatchUp int

	// What the timeline counts for facet.Stats.
	Lead, LargestCorrection                          float64
	Corrections, MissedInputs, Inputs, RefusedInputs uint64
}

// Rates are in Hz.
type Rates struct{ Tick, Send, Datagram int }

// Step returns the length of a tick.
func (r Rates) Step() time.Duration { return time.Second / time.Duration(r.Tick) }

// Due reports whether something with this rate happens at tick.
func (r Rates) Due(tick uint64, rate int) bool {
	return tick%uint64(r.Tick)*uint64(rate)%uint64(r.Tick) < uint64(rate)
}

// Sent describes what one send gave one player.
type Sent struct {
	// Whole is set if both kinds of collect ran and nothing was held back, so that a client with
	// the frame After and all the datagrams has the state of this tick.
	Whole     bool
	After     uint64
	Seq       uint64 // of the datagrams
	Datagrams int
}

// Timeline is what package predict adds to a Net.
type Timeline interface {
	// On the server.
	BeforeTick()
	AfterTick()
	// FromPlayer reports whether the bytes were well formed.
	FromPlayer(p filter.Player, body []byte) bool
	AppendStamp(dst []byte, p filter.Player, sent Sent) []byte
	// Uses reports whether the game has driven or read an input.
	Uses(input *spec.Declaration) bool
	// Forget runs when p leaves or loses its link.
	Forget(p filter.Player)

	// On a client.
	// Restart runs when a link ends.
	Restart()
	Applied(buf []byte)
	FromServer(body []byte)
	// IfPredicted runs factory later in this Update or the next, if e is a predicted spawn.
	IfPredicted(e ecs.Entity, factory func())
	// Advance moves the client's clock on by dt, and calls step for each tick that is then due,
	// between that tick's input and its prediction. It sends through send.
	Advance(dt time.Duration, step func(), send func(body []byte))
	// Clock returns the tick that the client simulates, and the one that it shows.
	Clock() (tick uint64, view float64)
}
