package server

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/hooks"
	"github.com/facet/facet/internal/core/store"
)

// record is what the game has said about an entity.
type record struct {
	filter uint32 // a node's ID; 0: not networked
	owner  filter.Player
}

// entities holds the server's state by entity index.
type entities struct {
	records bitset.Paged[record]
	stale   bitset.Marks // whose audience must be worked out again
	used    bitset.Grid  // the tracks in which an index has had an item
	marked  bitset.Grid  // the numbers of the ids that an entity has a mark for
	names

	onHandover    hooks.List[func(store.Entity)]
	childOf       *store.Links
	followParents bool // some filter has used filter.Parent

	rows, line []uint32
	words      bitset.Sparse
}

// SetNetworked replicates e to the players that f has; nil means all of them. Calling it again
// changes the filter. A bad filter is an error, and shows e to nobody.
func (s *Server) SetNetworked(e ecs.Entity, f filter.Input) error {
	if err := s.usable(store.Entity(e)); err != nil {
		return aboutEntity(store.Entity(e), err)
	}
	s.markers.overrule(e, aboutNetworked)
	n, err := s.compile(f)
	if row := store.Entity(e).Index(); s.hold(&s.entities.records.At(row).filter, n) {
		s.entities.stale.Add(row)
	}
	return aboutEntity(store.Entity(e), err)
}

// StopNetworked hides e from everyone. Its marks stay, for when SetNetworked brings it back.
func (s *Server) StopNetworked(e ecs.Entity) {
	s.markers.overrule(e, aboutNetworked)
	row := store.Entity(e).Index()
	if s.usable(store.Entity(e)) == nil && s.hold(&s.entities.records.At(row).filter, nil) {
		s.entities.stale.Add(row)
	}
}
