// Package pace decides how fast things may go: what a player may send, and what its link can take.
package pace

import "time"

// Bucket is a token bucket that starts full. It takes the time from its caller.
type Bucket struct {
	owed float64 // tokens taken and not yet refilled
	at   time.Time
}

// Limit is a rate a second, and the most that may go at once.
type Limit struct{ Rate, Burst float64 }

// Take spends cost tokens if the limit has them, and reports whether it did.
func (b *Bucket) Take(now time.Time, limit Limit, cost float64) bool {
	if now.After(b.at) {
		b.owed = max(0, b.owed-now.Sub(b.at).Seconds()*limit.Rate)
		b.at = now
	}
	if b.owed+cost > limit.Burst {
		return false
	}
	b.owed += cost
	return true
}
