package pace

import (
	"math"
	"time"
)

// base is a link's delay with no queue: the least of this window and of the one before.
type base struct {
	window       time.Time
	newer, older time.Duration
}

func (b *base) least(now time.Time, delay time.Duration) time.Duration {
	switch {
	case b.window.IsZero():
		*b = base{now, delay, delay}
	case now.Sub(b.window) > baseWindow:
		*b = base{now, math.MaxInt64, b.newer}
	}
	b.newer = min(b.newer, delay)
	return min(b.newer, b.older)
}
