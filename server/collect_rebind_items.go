package server

import (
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

func (s *Server) bindItems(t *track) {
	s.coder.words = t.stale.Drain(s.coder.words[:0])
	entities := &s.tracks.all[existence].items
	var last binding
	var chosen audienceID
	for _, w := range s.coder.words {
		present := t.share.rows.Word(w.Key)
		for row := range (bitset.Word{Key: w.Key, Bits: w.Bits &^ present}).All() {
			s.forgetAbsent(t, row)
			s.move(t, row, 0)
		}
		set := w.Bits & present
		if set == 0 {
			continue
		}
		// With no mark on any of these rows, a component's binding is its entity's audience.
		items, owners := t.items.Make(w.Key), entities.Page(w.Key)
		plain := owners != nil && t.links == nil && t.share.relation == nil && t.share.marks.Page(w.Key) == nil
		for ; set != 0; set &= set - 1 {
			i := uint32(bits.TrailingZeros64(set)) & 63
			row, b := w.Key<<6|i, binding{rule: mark{mode: t.share.entry.Mode}}
			if plain {
				b.entity, b.target = owners[i].now, owners[i].now
			} else {
				b = s.bindingOf(t, row)
			}
			if b != last {
				var reusable bool
				if chosen, reusable = s.chooseAudience(t, row, b); !reusable {
					b.entity = ^audienceID(0)
				}
				last = b
			}
			if items[i].now != chosen {
				s.move(t, row, chosen)
			}
		}
	}
}

func (s *Server) bindingOf(t *track, row uint32) binding {
	index, entities := t.source(row), &s.tracks.all[existence].items
	b := binding{entity: entities.Get(index).now, rule: t.share.rule(index, row)}
	if b.target = b.entity; t.links != nil {
		b.target = entities.Get(t.links.Target(row).Index()).now
	}
	return b
}

// chooseAudience intersects the entity's audience, the item's filter, its ceiling and a pair's
// target's audience. It also reports whether the answer holds for any row with the same binding.
func (s *Server) chooseAudience(t *track, row uint32, b binding) (chosen audienceID, reusable bool) {
	mode := b.rule.mode
	if b.entity == 0 || b.target == 0 || mode == unmarked || mode == stopped {
		return 0, true
	}
	scope := s.audiences.all[b.entity].node
	node := s.graph.Intersect(scope, s.audiences.all[b.target].node)
	reusable = !t.kept && !byDatagram(mode)
	for _, limit := range [...]*graph.Node{s.graph.ByID(b.rule.filter), t.ceiling} {
		if limit != nil {
			node = s.graph.Intersect(node, s.bind(limit, t.source(row)))
			reusable = reusable && !limit.Relative()
		}
	}
	if node == s.graph.Bad {
		return 0, reusable
	}
	if t.kept && t.items.Get(row).now == 0 {
		s.keep(t, row)
	}
	if byDatagram(mode) && !s.fitsDatagram(t, row) {
		mode = schema.Reliable
	}
	return s.audiences.get(node, scope, mode), reusable
}

// forgetAbsent ends what lasts only as long as the value at row, or as a pair's two entities.
func (s *Server) forgetAbsent(t *track, row uint32) {
	t.forgetValue(row)
	if t.links != nil && t.share.pairMarks.Get(row).mode != unmarked &&
		(!s.world.Alive(t.links.Source(row)) || !s.world.Alive(t.links.Target(row))) {
		s.putPairMark(t.share, row, unmarked, nil)
	}
}
