package predict

import "slices"

const (
	// A clock starts to follow a server that has lost over slowFrom ticks in the window at the
	// earliest, and stops once that is under slowUntil.
	slowFrom, slowUntil = 6, 2
	// paceSpan is the least time over which the server's pace is measured, in seconds.
	paceSpan = 0.25
	// followLag is the ticks in which a following clock closes most of the gap to its goal.
	followLag = 4
	// trickle is the least share of the server's pace that a following clock keeps, so that the
	// player's input is still read while the server uses up a backlog.
	trickle = 0.25
)

// follower steers the input clock by the server's ticks, for as long as those fall behind this
// machine's own clock: the server is overloaded, or has stalled.
type follower struct {
	active   bool
	arrivals []reading // of each newest tick, back to the last one before the window
	pace     float64   // the server's ticks for each of this machine's; at most 1
	// lead is how far ahead of the server's estimated tick a packet had to be, to come margin early.
	// Unlike the input clock's shift, it does not drift while the server loses time.
	lead worst
}

// observe takes note of the server's newest tick, and decides whether to follow.
func (f *follower) observe(t *clientHalf) {
	newest, second := float64(t.stamps.newest), float64(t.rates().Tick)
	if n := len(f.arrivals); n == 0 || f.arrivals[n-1].value != newest {
		f.arrivals = append(f.arrivals, reading{t.local, newest})
		f.arrivals = slices.Delete(f.arrivals, 0, f.lastBefore(t.local-window*second))
		f.pace = 1
		if from := f.arrivals[f.lastBefore(t.local-paceSpan*second)]; from.at < t.local {
			f.pace = min((newest-from.value)/(t.local-from.at), 1)
		}
	}
	first, last := f.arrivals[0], f.arrivals[len(f.arrivals)-1]
	lost := (last.at - first.at) - (last.value - first.value)
	// A late stamp looks like a little lost time too, but leaves the server no more input than the lead explains.
	piledUp := float64(t.stamps.backlog) > max(f.lead.value(), 2*margin)
	slow := lost > slowFrom && piledUp || lost > t.silence() && t.stamps.stamped
	f.active = slow || f.active && lost >= slowUntil
}

// lastBefore returns the index of the last arrival up to a time, or 0 if there is none.
func (f *follower) lastBefore(time float64) int {
	i := len(f.arrivals) - 1
	for i > 0 && f.arrivals[i].at > time {
		i--
	}
	return i
}

// serverTick estimates the tick that the server would be heard of at, if it sent all the time.
func (f *follower) serverTick(t *clientHalf) float64 {
	last := f.arrivals[len(f.arrivals)-1]
	return last.value + min(f.pace*(t.local-last.at), t.silence())
}

// stride returns how far a following clock that stands at time is to move.
func (f *follower) stride(t *clientHalf, time, elapsed float64) float64 {
	even := f.pace * elapsed
	off := f.serverTick(t) + f.lead.value() - (time + even)
	return max(trickle*even, min(even+off*min(elapsed/followLag, 1), (1+hurry)*elapsed))
}
