package server

import "github.com/facet/facet/internal/core/graph"

// priority is how often an entity's values are sent. Its zero value is the default.
type priority struct {
	// Under a budget.
	weight, factor float32 // 0 stands for 1
	favoured       *graph.Node

	// With or without one.
	interval, slowedInterval interval
	slowed                   *graph.Node
}

func (p priority) of(slot uint32) float64 {
	weight := 1.0
	if p.weight != 0 {
		weight = float64(p.weight)
	}
	if p.favoured != nil && p.favoured.Value.Has(slot) {
		weight *= float64(p.factor)
	}
	return weight
}

// intervalOf returns the entity's interval for the player in slot.
func (p *priority) intervalOf(slot uint32) interval {
	if p.slowed != nil && p.slowed.Value.Has(slot) {
		return max(p.interval, p.slowedInterval)
	}
	return p.interval
}

func (p priority) filters() [2]*graph.Node { return [...]*graph.Node{p.favoured, p.slowed} }

func (p priority) retain() priority {
	for _, n := range p.filters() {
		if n != nil {
			n.Retain()
		}
	}
	return p
}

func (p priority) release() {
	for _, n := range p.filters() {
		if n != nil {
			n.Release()
		}
	}
}

func (p *pager) setPriority(index uint32, to priority) {
	old := p.priorities[index]
	if old == to {
		return
	}
	if p.priorities == nil {
		p.priorities = map[uint32]priority{}
	}
	p.priorities[index] = to.retain()
	if to == (priority{}) {
		delete(p.priorities, index)
	}
	old.release()
	p.stale.Add(index)
}
