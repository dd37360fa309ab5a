package serverside

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/envelope"
)

// Teleport says that an entity's change at a tick is a jump.
type Teleport struct {
	Entity store.Entity // the server's, which is also its Ref
	Tick   uint64       // the first at the new place
}

func (t Teleport) record() []byte {
	body := envelope.AppendNumbers([]byte{envelope.TeleportRecord}, uint64(t.Entity), t.Tick)
	return envelope.AppendRecord(nil, envelope.Timeline, body)
}

// notice is a teleport for a player that may still hear of it when the next frame is made.
type notice struct {
	may      func(filter.Player) bool
	teleport *Teleport
}

// Teleport implements Extensible.
func (s *Side) Teleport(e ecs.Entity, moved []*store.Def, may func(filter.Player) bool) {
	t := &Teleport{Entity: store.Entity(e)}
	s.undated = append(s.undated, t)
	for _, p := range s.players {
		if p.getsFrames() && may(p.ID) {
			p.flow.notices = append(p.flow.notices, notice{may, t})
		}
	}
	if s.authority.validating != t.Entity { // or else the jump is the player's own
		s.overruleMoved(t.Entity, moved, may)
	}
}

// dateTeleports runs at the end of each tick and before each send. The first of those to follow a
// teleport has the first state at the new place, wherever in an Update the game made it.
func (s *Side) dateTeleports() {
	for _, t := range s.undated {
		t.Tick = s.ticks
		s.extensions.tellOfTeleport(0, *t)
	}
	clear(s.undated)
	s.undated = s.undated[:0]
}

func (s *Side) enqueueNotices(p *Player) {
	for _, n := range p.flow.notices {
		if n.may(p.ID) {
			s.enqueue(p, n.teleport.record(), roomForAll)
			s.extensions.tellOfTeleport(p.ID, *n.teleport)
		}
	}
	p.flow.notices = nil
}

// RelayTeleport implements Extensible.
func (s *Side) RelayTeleport(t Teleport) {
	record := t.record()
	for _, p := range s.players {
		if p.getsFrames() {
			s.enqueue(p, record, roomForAll)
		}
	}
}

// OnTeleport implements Extensible.
func (s *Side) OnTeleport(fn func(to filter.Player, t Teleport)) (cancel func()) {
	return s.extensions.onTeleport.Add(fn)
}

func (x *extensions) tellOfTeleport(to filter.Player, t Teleport) {
	for fn := range x.onTeleport.All() {
		fn(to, t)
	}
}
