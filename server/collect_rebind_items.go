package server

import (
	"fmt"
	"math/bits"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/graph"
	"github.com/facet/facet/schema"
)

// binding is all that an item's audience depends on, unless a filter is relative.
type binding struct {
	entity, target audienceID
	rule           mark
}

// bindItems moves each stale item of t to its audience.
func (bn *binder) bindItems(t *track) {
	bn.words = t.stale.Drain(bn.words[:0])
	entities := &bn.tracks.all[existence].items
	var last binding
	var chosen audienceID
	for _, w := range bn.words {
		present := t.share.rows.Word(w.Key)
		for row := range (bitset.Word{Key: w.Key, Bits: w.Bits &^ present}).All() {
			bn.forgetAbsent(t, row)
			bn.move(t, row, 0)
		}
		set := w.Bits & present
		if set == 0 {
			continue
		}
		// With no mark on any of these rows, a component's binding is its entity's audience.
		items, owners := t.items.Make(w.Key), entities.Page(w.Key)
		plain := owners != nil && t.pairs == nil && t.share.relation == nil && t.share.marks.Page(w.Key) == nil
		for ; set != 0; set &= set - 1 {
			i := uint32(bits.TrailingZeros64(set)) & 63
			row, b := w.Key<<6|i, binding{rule: mark{mode: t.share.entry.Mode}}
			if plain {
				b.entity = owners[i].now
				b.target = owners[i].now
			} else {
				b = bn.bindingOf(t, row)
			}
			if b != last {
				var reusable bool
				chosen, reusable = bn.chooseAudience(t, row, b)
				if !reusable {
					b.entity = ^audienceID(0) // so that no later binding equals it
				}
				last = b
			}
			if items[i].now != chosen {
				bn.move(t, row, chosen)
			}
		}
	}
}

func (bn *binder) bindingOf(t *track, row uint32) binding {
	index, entities := t.source(row), &bn.tracks.all[existence].items
	b := binding{entity: entities.Get(index).now, rule: t.share.rule(index, row)}
	b.target = b.entity
	if t.pairs != nil {
		b.target = entities.Get(t.pairs.Target(row).Index()).now
	}
	return b
}

// chooseAudience returns the audience of those who meet all of an item's conditions. It also reports
// whether the answer holds for any row with the same binding.
func (bn *binder) chooseAudience(t *track, row uint32, b binding) (chosen audienceID, reusable bool) {
	if b.entity == 0 || b.target == 0 || !b.rule.sends() {
		return 0, true
	}
	mode := b.rule.mode
	scope := bn.audiences.all[b.entity].node
	reusable = !t.kept && !byDatagram(mode)
	var node *graph.Node
	var room [maxConditions]condition
	for _, c := range t.appendConditions(room[:0], bn.graph, t.pairs != nil, b.rule) {
		switch {
		case c.kind == seesEntity:
			node = scope
		case c.kind == seesTarget:
			node = bn.graph.Intersect(node, bn.audiences.all[b.target].node)
		case c.filter != nil:
			node = bn.graph.Intersect(node, bn.bind(c.filter, t.source(row)))
			reusable = reusable && !c.filter.Relative()
		}
	}
	if node == bn.graph.Bad {
		return 0, reusable
	}
	if t.kept && t.items.Get(row).now == 0 {
		bn.keep(t, row)
	}
	if byDatagram(mode) && !bn.fitsDatagram(t, row) {
		mode = schema.Reliable
	}
	return bn.audiences.get(node, scope, mode), reusable
}

// fitsDatagram reports whether the value at row can go in datagrams. One that cannot is reported once.
func (bn *binder) fitsDatagram(t *track, row uint32) bool {
	size, room := t.valueSize(row), bn.datagrams.room(t, row)
	if size > room && !t.tooLarge.Has(row) {
		t.tooLarge.Add(row)
		bn.faults.report(t.describe(bn.world, row, fmt.Errorf("%w: %d bytes where %d fit, so it travels on the stream", ErrTooLarge, size, room)))
	}
	return size <= room
}

// forgetAbsent ends what lasts only as long as the value at row, or as a pair's two entities.
func (bn *binder) forgetAbsent(t *track, row uint32) {
	t.forgetValue(row)
	if t.pairs != nil && t.share.pairMarks.Get(row).mode != unmarked &&
		(!bn.world.Alive(t.pairs.Source(row)) || !bn.world.Alive(t.pairs.Target(row))) {
		t.share.putPairMark(bn.graph, row, unmarked, nil)
	}
}
