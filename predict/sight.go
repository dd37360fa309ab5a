package predict

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/wire"
)

// sight knows since when each player has had the components that are rewound. It reads that off the
// frames as they go out, so its cost follows their bytes and not players × entities.
type sight struct {
	t       *timeline
	watched []*catalog.Entry
	// since has, for each watched component and by entity index, 1 more than the tick of the frame
	// that gave it to the player, or 0 if the player lacks it.
	since  map[filter.Player][]bitset.Paged[uint64]
	frame  wire.Frame
	shapes map[wire.Subject]wire.Shape
}

// watch returns the number by which to ask about a component.
func (s *sight) watch(t *timeline, entry *catalog.Entry) int {
	if s.t == nil {
		s.t, s.since, s.shapes = t, map[filter.Player][]bitset.Paged[uint64]{}, map[wire.Subject]wire.Shape{}
		t.game.OnBuffer.Add(s.read)
	}
	number, w := len(s.watched), (*store.World)(t.net.World())
	s.watched = append(s.watched, entry)
	for _, p := range t.net.Players() { // whose earlier frames have gone unread
		for index := range w.Table(entry.Def).Rows().All() {
			if shown, _ := t.server.Shown(p.ID(), w.At(index), entry.Def); shown {
				*s.of(p.ID())[number].At(index) = t.game.Ticks + 1
			}
		}
	}
	return number
}

func (s *sight) of(p filter.Player) []bitset.Paged[uint64] {
	s.since[p] = bitset.Extend(s.since[p], len(s.watched))
	return s.since[p]
}

// firstSent returns the tick of the frame since which p has had e's component, if it has it.
func (s *sight) firstSent(p filter.Player, number int, e store.Entity) (tick uint64, has bool) {
	if number >= len(s.since[p]) {
		return 0, false
	}
	since := s.since[p][number].Get(e.Index())
	return since - 1, since != 0
}

func (s *sight) read(p filter.Player, buf []byte) {
	if wire.Kind(buf[0]) == wire.Datagram { // which adds and removes nothing
		return
	}
	defer s.frame.Release()
	if err := s.frame.Parse(buf, s.shapeOf); err != nil {
		s.t.game.Report(err)
		return
	}
	if s.frame.Kind != wire.Update {
		delete(s.since, p)
	}
	for number, entry := range s.watched {
		s.note(&s.of(p)[number], entry.Number)
	}
}

// note takes what goes before what comes, as a client does.
func (s *sight) note(since *bitset.Paged[uint64], component int) {
	for i := range s.frame.Sections {
		section := &s.frame.Sections[i]
		gone := section.Number == 0 && (section.Op == wire.Destroy || section.Op == wire.Hide)
		if gone || section.Number == component && section.Main() && section.Op == wire.Remove {
			for _, index := range section.IDs {
				if since.Get(index) != 0 {
					*since.At(index) = 0
				}
			}
		}
	}
	for i := range s.frame.Sections {
		if section := &s.frame.Sections[i]; section.Number == component && section.Main() && section.Op == wire.Set {
			for _, index := range section.IDs {
				if since.Get(index) == 0 {
					*since.At(index) = s.frame.Tick + 1
				}
			}
		}
	}
}

// shapeOf is the parser's wire.Shapes. The frames are this server's own, so every subject is in the schema.
func (s *sight) shapeOf(subject wire.Subject) (wire.Shape, bool) {
	shape, known := s.shapes[subject]
	if !known {
		entry := s.t.server.Catalog().Entry(subject.Number)
		c, err := entry.Codec, error(nil)
		if subject.Fields != 0 {
			c, err = c.Piece(subject)
		}
		if err != nil {
			return shape, false
		}
		shape = wire.Shape{Layout: c.Layout, Pairs: entry.Def.IsRelation, Deltas: entry.Delta}
		s.shapes[subject] = shape
	}
	return shape, true
}
