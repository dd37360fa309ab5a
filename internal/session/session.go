// Package session holds what the two sides of a facet.Net have in common: the loop that they run in,
// their rates, the reasons for which links end, and the table of a game's messages.
//
// The sides themselves are packages serverside and clientside. Neither imports the other. They meet
// only over a link, and package facet wires them together.
package session

import "time"

// Rates are in Hz.
type Rates struct{ Tick, Send, Datagram int }

// Step returns the length of a tick.
func (r Rates) Step() time.Duration { return time.Second / time.Duration(r.Tick) }

// Due reports whether something with this rate happens at tick.
func (r Rates) Due(tick uint64, rate int) bool {
	return tick%uint64(r.Tick)*uint64(rate)%uint64(r.Tick) < uint64(rate)
}

// Clock turns time into steps.
type Clock struct{ spare time.Duration }

// Steps adds dt to the clock and returns how many steps are due. Beyond most, their time is lost.
func (c *Clock) Steps(dt, step time.Duration, most int) int {
	c.spare += dt
	due := c.spare / step
	c.spare %= step
	return int(min(due, time.Duration(most)))
}

// Spare returns the time that has passed since the last step was due.
func (c *Clock) Spare() time.Duration { return c.spare }

// MailFactor is how many times facet.Config.MaxWaiting may wait for a player whose link is delivering.
const MailFactor = 8

// Scratch is a buffer in which one packet at a time is put together.
type Scratch struct{ buf []byte }

// Take returns the buffer, empty.
func (s *Scratch) Take() []byte { return s.buf[:0] }

// Keep keeps what Take's buffer has grown into, unless a full state has made it large.
func (s *Scratch) Keep(buf []byte) {
	if cap(buf) <= 1<<20 {
		s.buf = buf
	}
}
