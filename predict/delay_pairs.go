package predict

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/facet/facet"
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
)

// DelayedPairs gives a relation's pairs as they were at the drawn time.
type DelayedPairs[T any] struct{ past pairHistory[T] }

type pairHistory[T any] struct {
	t        *clientHalf
	relation pairs.Relation[T]
	spans    map[ecs.Entity][]span[T] // by source
	ending   map[ecs.Entity]bool      // the sources of the spans that have an end
}

// span is the drawn time for which one pair holds one value.
type span[T any] struct {
	target      ecs.Entity
	from, until float64
	value       T
}

// maxEnded bounds the spans of one source that have an end, since a paused game sweeps none.
const maxEnded = 256

// never is a drawn time after any other.
const never = math.MaxFloat64

// DelayPairs starts to keep the recent pairs of r in View. Use it for a pair that gives a smoothed
// value its meaning, such as the parent that a position is relative to. Call it before the game runs.
func DelayPairs[T any](n *facet.Net, r pairs.Relation[T]) (*DelayedPairs[T], error) {
	t := halvesOf(n).client
	if t.client.Catalog.Find(store.KeyOf(r).Def) == nil {
		return nil, fmt.Errorf("predict: %s: %w: add a schema.Share of it to the schema", r.Name(), schema.ErrNotShared)
	}
	d := &DelayedPairs[T]{pairHistory[T]{t: t, relation: r, spans: map[ecs.Entity][]span[T]{}, ending: map[ecs.Entity]bool{}}}
	h := &d.past
	client.OnPairChanged(n.Client(), r, h.begin)
	n.Client().OnPairRemoved(r, func(e, target ecs.Entity) { h.end(e, target, t.arrivalTime()) })
	n.Client().OnGone(func(e ecs.Entity, _ bool) { h.endAll(e, t.arrivalTime()) })
	(*store.World)(n.View()).Watch(h)
	t.histories = append(t.histories, h)
	t.delaysStream = true
	return d, nil
}

// Targets yields the target and value of each pair that e had at the Net's ViewTick. Either entity may
// have left View since. For an entity that this client predicts, they are View's.
func (d *DelayedPairs[T]) Targets(e ecs.Entity) iter.Seq2[ecs.Entity, T] {
	return func(yield func(ecs.Entity, T) bool) {
		h := &d.past
		if h.t.isImmediate(store.Entity(e)) {
			h.relation.Targets(h.t.net.View(), e)(yield)
			return
		}
		now := h.t.view.time
		for _, s := range h.spans[e] {
			if s.from <= now && now < s.until && !yield(s.target, s.value) {
				return
			}
		}
	}
}

// Target returns the first of Targets, such as e's parent, and whether there is one.
func (d *DelayedPairs[T]) Target(e ecs.Entity) (ecs.Entity, bool) {
	for target := range d.Targets(e) {
		return target, true
	}
	return 0, false
}

func (h *pairHistory[T]) begin(e, target ecs.Entity, v T) {
	from := h.t.arrivalTime()
	for _, s := range slices.Clone(h.spans[e]) {
		// An exclusive relation's new pair puts the old one out.
		if s.until == never && (s.target == target || !h.relation.Has(h.t.net.View(), e, s.target)) {
			h.end(e, s.target, from)
		}
	}
	h.spans[e] = append(h.spans[e], span[T]{target, from, never, v})
}

func (h *pairHistory[T]) end(e, target ecs.Entity, until float64) {
	spans, ended := h.spans[e], 0
	for i := range spans {
		s := &spans[i]
		if s.target == target && s.until == never {
			s.until = until
			h.ending[e] = true
		}
		if s.until != never {
			ended++
		}
	}
	if ended > maxEnded {
		oldest := slices.IndexFunc(spans, func(s span[T]) bool { return s.until != never })
		h.spans[e] = slices.Delete(spans, oldest, oldest+1)
	}
	if until == always || len(h.ending) > maxWaiting {
		h.drop(e, until)
	}
}

// endAll ends the pairs from and to an entity that is about to go.
func (h *pairHistory[T]) endAll(e ecs.Entity, until float64) {
	for _, s := range slices.Clone(h.spans[e]) {
		if s.until == never {
			h.end(e, s.target, until)
		}
	}
	for source := range h.relation.Sources(h.t.net.View(), e) {
		h.end(source, e, until)
	}
}

// drop forgets those of e's spans that are over at a drawn time.
func (h *pairHistory[T]) drop(e ecs.Entity, time float64) {
	spans := slices.DeleteFunc(h.spans[e], func(s span[T]) bool { return s.until != never && s.until <= time })
	h.spans[e] = spans
	if len(spans) == 0 {
		delete(h.spans, e)
	}
	if !slices.ContainsFunc(spans, func(s span[T]) bool { return s.until != never }) {
		delete(h.ending, e)
	}
}

func (h *pairHistory[T]) sweep() {
	for e := range h.ending {
		h.drop(e, h.t.view.time)
	}
}

func (h *pairHistory[T]) redate(e store.Entity, frame, to uint64) {
	spans := h.spans[ecs.Entity(e)]
	for i := range spans {
		if spans[i].from == float64(frame) {
			spans[i].from = float64(to)
		}
		if spans[i].until == float64(frame) {
			spans[i].until = float64(to)
		}
	}
}

func (h *pairHistory[T]) restart() {
	for e := range h.ending {
		h.drop(e, never)
	}
	for _, spans := range h.spans {
		for i := range spans {
			spans[i].from = always
		}
	}
}

// Changed implements store.Watcher.
func (h *pairHistory[T]) Changed(_ *store.Rows, _, _ bitset.Sparse) {}

// Deleting implements store.Watcher. The pairs of a copy that the game deletes go at once.
func (h *pairHistory[T]) Deleting(doomed []store.Entity) {
	for _, e := range doomed {
		h.endAll(ecs.Entity(e), always)
	}
}
