package predict

import "time"

// staleAfter is how long input may wait on a slow server before newer input takes its place.
const staleAfter = time.Second

// arrears is the time that a server has lately lost. An honest clock may be that much further ahead.
type arrears struct{ paidTo time.Time }

// tick pays off a step and a quarter, so that lost time is forgotten more slowly than any client makes up for it.
func (a *arrears) tick(t *serverHalf, now time.Time) {
	step := t.rates().Step()
	owed := time.Duration(0)
	if !a.paidTo.IsZero() {
		owed = min(now.Sub(a.paidTo), time.Duration(t.ring())*step) - step*5/4
	}
	a.paidTo = now.Add(-max(owed, 0))
}

// ticks returns the whole ticks that are owed, up to half a ring. It leaves out the one under way.
func (a *arrears) ticks(t *serverHalf, now time.Time) uint64 {
	if a.paidTo.IsZero() {
		return 0
	}
	return uint64(max(0, min(t.ticks(now.Sub(a.paidTo))-1, float64(t.ring()/2))))
}

// inHand returns how many ticks of input a slow server needs when it reads its links: one Update's, and the margin.
func (t *serverHalf) inHand() uint64 { return min(uint64(t.game.MaxCatchUp)+margin, t.ring()/2) }

// skipStale passes over a backlog that the server is too slow to use while it is fresh. That costs
// the player corrections, so it begins only when a clear excess has lain unused. The backlog of a
// single stall is used up before then.
func (t *serverHalf) skipStale(f *feed, began time.Time) {
	needed := t.now() + f.skew + t.inHand()
	switch {
	case f.newest <= needed:
	case f.skew > 0:
		t.skipToNewest(f)
	case f.newest > needed+2*margin && f.waited(needed, began) > staleAfter:
		t.skipToNewest(f)
	}
}

// waited returns for how long the server has had the first input from a tick on.
func (f *feed) waited(tick uint64, now time.Time) time.Duration {
	for ; tick <= f.newest; tick++ {
		if in := f.input(tick); in != nil {
			return now.Sub(in.came)
		}
	}
	return 0
}

// skipToNewest drops all but the newest inputs of a feed that has more than it needs in hand.
func (t *serverHalf) skipToNewest(f *feed) { f.skew = f.newest - t.now() - t.inHand() }
