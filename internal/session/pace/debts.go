package pace

import (
	"maps"
	"time"
)

// Debts keeps what each of many parties owes, as time that passing pays off. Unlike a Bucket it
// can be charged after the fact, and beyond its limit. A party that owes nothing takes no memory for long.
type Debts[K comparable] struct {
	paidAt  map[K]time.Time
	sweepAt int // entries
}

// Owed returns what a party has yet to pay.
func (d *Debts[K]) Owed(now time.Time, party K) time.Duration {
	return max(d.paidAt[party].Sub(now), 0)
}

// Charge adds cost to what a party owes, up to most.
func (d *Debts[K]) Charge(now time.Time, party K, cost, most time.Duration) {
	if d.paidAt == nil {
		d.paidAt = map[K]time.Time{}
	}
	if len(d.paidAt) >= d.sweepAt {
		maps.DeleteFunc(d.paidAt, func(_ K, at time.Time) bool { return !at.After(now) })
		d.sweepAt = 2*len(d.paidAt) + 16
	}
	d.paidAt[party] = now.Add(min(d.Owed(now, party)+cost, most))
}
