package interest

import "slices"

// pool keeps unused values for reuse. It has no limit until trim, so a viewpoint that jumps takes its cells along.
type pool[T any] struct{ spare []*T }

// take returns the value that was last put, or else a zero one.
func (p *pool[T]) take() *T {
	last := len(p.spare) - 1
	if last < 0 {
		return new(T)
	}
	v := p.spare[last]
	p.spare[last] = nil
	p.spare = p.spare[:last]
	return v
}

func (p *pool[T]) put(v *T) { p.spare = append(p.spare, v) }

// reserve makes room for n more values at once, which allocates less than growing by steps.
func (p *pool[T]) reserve(n int) { p.spare = slices.Grow(p.spare, n) }

// trim keeps at most maxKept values, and gives up the room of a burst.
func (p *pool[T]) trim() {
	kept := p.spare[:min(len(p.spare), maxKept)]
	clear(p.spare[len(kept):])
	p.spare = kept
	if cap(kept) > 4*maxKept {
		p.spare = slices.Clone(kept)
	}
}
