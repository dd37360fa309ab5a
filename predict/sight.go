package predict

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
)

// sight knows since when each player has had the components that are rewound. The server tells it what
// each frame gives and takes, so its cost follows change and not players × entities.
type sight struct {
	watched int // how many components
	// since has, for each watched component and by entity index, 1 more than the tick of the frame
	// that gave it to the player, or 0 if the player lacks it.
	since map[filter.Player][]bitset.Paged[uint64]
}

// watch starts to follow a component, and returns the number by which to ask about it.
func (s *sight) watch(t *serverHalf, entry *catalog.Entry) int {
	if s.since == nil {
		s.since = map[filter.Player][]bitset.Paged[uint64]{}
	}
	c := componentSight{sight: s, number: s.watched}
	s.watched++
	t.server.WatchSight(entry.Def, c)

	// Players who are here already count as having got what they see at this tick.
	w := (*store.World)(t.net.World())
	for _, p := range t.net.Players() {
		for index := range w.Table(entry.Def).Rows().All() {
			if shown, _ := t.server.Shown(p.ID(), w.At(index), entry.Def); shown {
				*c.of(p.ID()).At(index) = t.net.Tick() + 1
			}
		}
	}
	return c.number
}

// firstSent returns the tick of the frame since which p has had e's component, if it has it.
func (s *sight) firstSent(p filter.Player, number int, e store.Entity) (tick uint64, has bool) {
	if number >= len(s.since[p]) {
		return 0, false
	}
	since := s.since[p][number].Get(e.Index())
	return since - 1, since != 0
}

// componentSight is the part of a sight that is about one component. It implements access.Sight.
type componentSight struct {
	sight  *sight
	number int
}

func (c componentSight) of(p filter.Player) *bitset.Paged[uint64] {
	since := bitset.Extend(c.sight.since[p], c.sight.watched)
	c.sight.since[p] = since
	return &since[c.number]
}

func (c componentSight) Restarted(p filter.Player) { *c.of(p) = bitset.Paged[uint64]{} }

func (c componentSight) Gained(p filter.Player, indexes []uint32, tick uint64) {
	since := c.of(p)
	for _, index := range indexes {
		if since.Get(index) == 0 {
			*since.At(index) = tick + 1
		}
	}
}

func (c componentSight) Lost(p filter.Player, indexes []uint32) {
	since := c.of(p)
	for _, index := range indexes {
		if since.Get(index) != 0 {
			*since.At(index) = 0
		}
	}
}
