package server

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/bitset"
	"github.com/facet/facet/internal/graph"
	"github.com/facet/facet/internal/hooks"
	"github.com/facet/facet/internal/store"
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

// SetOwner gives e to p, or with 0 to the server. Relative filters follow it, and p's client
// learns of it as long as it sees e.
func (s *Server) SetOwner(e ecs.Entity, p filter.Player) error {
	err := s.usable(store.Entity(e))
	if err == nil && p != 0 {
		_, err = s.slot(p)
	}
	if err == nil {
		s.handOver(store.Entity(e).Index(), p)
	}
	return aboutEntity(store.Entity(e), err)
}

func (s *Server) handOver(row uint32, to filter.Player) {
	record := s.entities.records.At(row)
	if record.owner == to {
		return
	}
	for _, p := range [...]filter.Player{record.owner, to} {
		if slot, ok := s.graph.Slot(graph.Player(p)); ok {
			s.roster.players[slot].owned.Put(row, p == to)
		}
	}
	record.owner = to
	for fn := range s.entities.onHandover.All() {
		fn(s.world.At(row))
	}
	s.entities.stale.Add(row)
}

// Owner returns e's owner, or 0 for the server.
func (s *Server) Owner(e ecs.Entity) filter.Player {
	if s.usable(store.Entity(e)) != nil {
		return 0
	}
	return s.entities.records.Get(store.Entity(e).Index()).owner
}

// Owned returns the entities that p owns.
func (s *Server) Owned(p filter.Player) []ecs.Entity {
	var owned []ecs.Entity
	if slot, err := s.slot(p); err == nil {
		for row := range s.roster.players[slot].owned.All() {
			owned = append(owned, ecs.Entity(s.world.At(row)))
		}
	}
	return owned
}

// Ref returns the name by which clients know e, or 0 if e is not alive.
func (s *Server) Ref(e ecs.Entity) globalid.Ref {
	if !s.world.Alive(store.Entity(e)) {
		return 0
	}
	return globalid.Ref(e)
}

// Entity returns the living entity that r names. For a Ref that a player sent, use Resolve.
func (s *Server) Entity(r globalid.Ref) (ecs.Entity, bool) {
	if !s.world.Alive(store.Entity(r)) {
		return 0, false
	}
	return ecs.Entity(r), true
}

// Resolve returns the entity that r names if from sees it, so a guessed Ref gains a player nothing.
func (s *Server) Resolve(from filter.Player, r globalid.Ref) (ecs.Entity, bool) {
	if !s.Sees(from, ecs.Entity(r)) {
		return 0, false
	}
	return ecs.Entity(r), true
}

// parent returns the index of the entity's ChildOf target.
func (s *Server) parent(row uint32) (uint32, bool) {
	links := s.entities.childOf
	pair := links.First(s.world.At(row))
	return links.Target(pair).Index(), pair != store.NoPair
}

// dependsOn is parent, for an entity whose own filter follows its parent.
func (s *Server) dependsOn(row uint32) (uint32, bool) {
	if !s.followsParent(row) {
		return 0, false
	}
	return s.parent(row)
}

func (s *Server) followsParent(row uint32) bool {
	if !s.entities.followParents {
		return false
	}
	n := s.graph.ByID(s.entities.records.Get(row).filter)
	return n != nil && n.NeedsParent()
}
