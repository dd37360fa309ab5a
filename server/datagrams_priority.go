package server

import (
	"encoding/binary"
	"math"

	"github.com/facet/facet/internal/core/graph"
)

// priority is how often an entity's values are sent under a budget. Its zero value is the default.
type priority struct {
	weight, factor float32 // 0 stands for 1
	favoured       *graph.Node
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

func (p priority) appendKey(key []byte) []byte {
	var favoured uint32
	if p.favoured != nil {
		favoured = p.favoured.ID
	}
	for _, n := range [...]uint32{math.Float32bits(p.weight), math.Float32bits(p.factor), favoured} {
		key = binary.LittleEndian.AppendUint32(key, n)
	}
	return key
}

func (p priority) retain() priority {
	if p.favoured != nil {
		p.favoured.Retain()
	}
	return p
}

func (p priority) release() {
	if p.favoured != nil {
		p.favoured.Release()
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
