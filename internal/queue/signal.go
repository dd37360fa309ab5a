package queue

// A Signal wakes one waiter, or else the next to wait. Wake-ups merge and may be
// stale, so a waiter checks its condition again after each.
type Signal chan struct{}

// NewSignal returns a Signal with no wake-up pending.
func NewSignal() Signal { return make(Signal, 1) }

// Notify wakes a waiter, or leaves a wake-up for the next one. It never blocks.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}
