// Package queue holds the queues that transports share. It knows nothing of
// package transport, so that both that package and the carriers can use it.
package queue

const (
	minRing = 4
	// maxIdleRing is the most slots that an empty Ring keeps after a burst.
	maxIdleRing = 256
)

// A Ring is a first-in, first-out queue that reuses its slots. Its owner bounds
// its length and guards it. The zero value is empty.
type Ring[T any] struct {
	slots []T // the length is zero or a power of two
	head  int
	n     int
}

// Len returns the number of items queued.
func (r *Ring[T]) Len() int { return r.n }

// Push adds v at the back.
func (r *Ring[T]) Push(v T) {
	if r.n == len(r.slots) {
		grown := make([]T, max(minRing, 2*r.n))
		k := copy(grown, r.slots[r.head:])
		copy(grown[k:], r.slots[:r.head])
		r.slots = grown
		r.head = 0
	}
	r.n++
	*r.Back() = v
}

// Front points at the oldest item of a Ring that is not empty, until the next
// Push or Pop.
func (r *Ring[T]) Front() *T { return &r.slots[r.head] }

// Back is like Front, for the newest item.
func (r *Ring[T]) Back() *T { return &r.slots[(r.head+r.n-1)&(len(r.slots)-1)] }

// Pop removes the oldest item of a Ring that is not empty.
func (r *Ring[T]) Pop() T {
	var v T
	v, r.slots[r.head] = r.slots[r.head], v
	r.head = (r.head + 1) & (len(r.slots) - 1)
	r.n--
	if r.n == 0 && len(r.slots) > maxIdleRing {
		*r = Ring[T]{}
	}
	return v
}
