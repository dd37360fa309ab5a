package predict

import (
	"slices"
	"time"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/session/serverside"
	"github.com/facet/facet/internal/wire"
)

// serverHalf is this package's state on the server's side of a Net. It implements serverside.Timeline.
type serverHalf struct {
	*common
	steppers  []*stepper
	recorders []recorder

	ticking bool
	feeds   map[filter.Player]*feed
	arrears arrears
	sight   sight
	slowed  slowedOwners
	inputs  serverside.InputCounts
	reader  wire.Reader // here, since one passed to a channel would be allocated
}

// now returns the tick of the Net's own server.
func (t *serverHalf) now() uint64 { return t.game.Server.Tick() }

// InputCounts implements serverside.Timeline.
func (t *serverHalf) InputCounts() serverside.InputCounts { return t.inputs }

// Drives implements serverside.Timeline.
func (t *serverHalf) Drives(input *spec.Declaration) bool {
	return slices.ContainsFunc(t.channels, func(c channel) bool { return c.is(input) && c.isDriven() })
}

// BeforeTick gives each player its input for the tick, and runs the steps.
func (t *serverHalf) BeforeTick() {
	t.ticking = true
	began := time.Now()
	t.arrears.tick(t, began)
	for _, f := range t.feeds { // no order matters here
		t.skipStale(f, began)
		t.take(f)
	}
	for _, s := range t.steppers {
		s.list()
	}
	for _, s := range t.steppers {
		s.serve()
	}
}

// AfterTick records what Rewind may be asked for.
func (t *serverHalf) AfterTick() {
	t.ticking = false
	for _, r := range t.recorders {
		r.record()
	}
}

// stepper runs a rig's step on the server.
type stepper struct {
	*rigging
	t        *serverHalf
	run      func(entities []ecs.Entity)
	together bool // one run takes all the entities, and not one each
	served   []ecs.Entity
}

// list fixes the tick's entities before any step runs, so that one that a step spawns first moves in
// the next tick on both ends. They are in the order of their indexes.
func (s *stepper) list() {
	w := s.t.net.World()
	s.served = s.served[:0]
	for e := range s.selector.All(w) {
		if s.t.rigOf(w, e) == s.rigging {
			s.served = append(s.served, e)
		}
	}
}

func (s *stepper) serve() {
	w := s.t.net.World()
	if s.together {
		s.step(slices.DeleteFunc(s.served, func(e ecs.Entity) bool { return !w.Alive(e) }))
		return
	}
	for i, e := range s.served {
		if w.Alive(e) {
			s.step(s.served[i : i+1])
		}
	}
}

func (s *stepper) step(entities []ecs.Entity) {
	s.round(entities) // what the rules wrote, which a client will get rounded
	s.run(entities)
	s.round(entities)
	for _, e := range entities {
		s.remind(e)
	}
}

func (s *stepper) round(entities []ecs.Entity) {
	for _, e := range entities {
		for _, st := range s.state {
			st.round((*store.World)(s.t.net.World()), st.onServer, store.Entity(e))
		}
	}
}

// remind sends e's state again now and then, if a budget or send intervals keep its owner from ever
// having a whole send. That owner could not otherwise know that the server has left a value alone.
func (s *stepper) remind(e ecs.Entity) {
	now, srv := s.t.now(), s.t.net.Server()
	if now%s.t.patience() != 0 {
		return
	}
	if f := s.t.feeds[srv.Owner(e)]; f != nil && now-f.wholeAt > s.t.patience() {
		for _, st := range s.state {
			srv.ForceChange(e, st.onServer.ID)
			s.t.server.ResendPieces(store.Entity(e), st.def)
		}
	}
}
