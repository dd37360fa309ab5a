package session

import "time"

// Standstill keeps something happening by the real clock while the game's own time stands still, as
// it does when an engine calls Update(0).
type Standstill struct {
	ticks uint64
	since time.Time
}

// Due reports whether a thing with this rate is due although no tick has run. ticks counts those that have.
func (s *Standstill) Due(now time.Time, ticks uint64, rates Rates, rate int) bool {
	if ticks != s.ticks || s.since.IsZero() {
		s.ticks = ticks
		s.since = now.Add(rates.Step()) // the next tick is not late before then
		return false
	}
	if now.Sub(s.since) < time.Second/time.Duration(rate) {
		return false
	}
	s.since = now
	return true
}
