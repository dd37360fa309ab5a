package server

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/store"
)

// Marker components are a second spelling of the server's calls. Setting one on an entity makes
// the Set call, removing it makes the Stop call, and errors go to Config.OnError. The calls do
// not add these components.
var (
	// Networked stands for SetNetworked and StopNetworked.
	Networked = newMarker("Networked", aboutNetworked, (*Server).SetNetworked, (*Server).StopNetworked)
	// Custom stands for SetCustom and RemoveCustom.
	Custom = newMarker[globalid.Custom]("Custom", aboutCustom, (*Server).SetCustom, (*Server).RemoveCustom)
)

// Reliable returns the marker component for SetReliable and StopReliable of id.
func Reliable(id ecs.ID) ecs.Component[filter.Input] {
	return markerOf("Reliable", id, (*Server).SetReliable)
}

// Unreliable returns the marker component for SetUnreliable and StopUnreliable of id.
func Unreliable(id ecs.ID) ecs.Component[filter.Input] {
	return markerOf("Unreliable", id, (*Server).SetUnreliable)
}

// Once returns the marker component for SetOnce and StopOnce of id.
func Once(id ecs.ID) ecs.Component[filter.Input] { return markerOf("Once", id, (*Server).SetOnce) }

// Relation returns the marker component for SetRelation and StopRelation of id.
func Relation(id ecs.ID) ecs.Component[filter.Input] {
	return markerOf("Relation", id, (*Server).SetRelation)
}

// marker is the store.Def.Role of a marker component.
type marker struct {
	about store.Key
	set   func(s *Server, e ecs.Entity) error
	stop  func(s *Server, e ecs.Entity)
}

func newMarker[T any](
	name string, about store.Key, set func(*Server, ecs.Entity, T) error, stop func(*Server, ecs.Entity),
) ecs.Component[T] {
	c := ecs.NewComponent[T](name)
	store.KeyOf(c).Def.Role = &marker{about: about, stop: stop, set: func(s *Server, e ecs.Entity) error {
		if v, ok := c.Get((*ecs.World)(s.world), e); ok {
			return set(s, e, v)
		}
		return nil
	}}
	return c
}

// noID holds the markers of nil ids, whose Set calls fail like any other misuse.
var noID = store.NewDef[struct{}]("")

func markerOf(kind string, id ecs.ID, set func(*Server, ecs.Entity, ecs.ID, filter.Input) error) ecs.Component[filter.Input] {
	type markerKey struct {
		kind string
		id   store.Key
	}
	key, home := store.KeyOf(id), noID
	if key.Def != nil {
		home = key.Def
		if !key.IsPair {
			id = home.Public.(ecs.ID) // not a pointer that the caller may change
		}
	}
	return store.Derive(home, markerKey{kind, key}, func() *store.Def {
		return store.KeyOf(newMarker(kind+"("+key.String()+")", key,
			func(s *Server, e ecs.Entity, f filter.Input) error { return set(s, e, id, f) },
			func(s *Server, e ecs.Entity) { s.clearMark(e, id, stopped) },
		)).Def
	}).Public.(ecs.Component[filter.Input])
}

// markers lists the markers that Mut has handed out. Their values are read when they next matter.
type markers struct {
	lent []lentMarker
	// overruled has how many were lent when the game last made a call about a subject. That call
	// came later, so it beats them.
	overruled map[subject]int
	reading   bool // the calls being made are the markers' own
}

// subject is what a call is about: an entity's shared id, its filter or its custom id.
type subject struct {
	entity ecs.Entity
	id     store.Key
}

// The ids in a subject that is not about a shared id.
var aboutNetworked, aboutCustom = store.Key{Def: store.NewDef[struct{}]("")}, store.Key{Def: store.NewDef[struct{}]("")}

// overrule notes a call about e's id.
func (m *markers) overrule(e ecs.Entity, id store.Key) {
	if len(m.lent) == 0 || m.reading {
		return
	}
	if m.overruled == nil {
		m.overruled = map[subject]int{}
	}
	m.overruled[subject{e, id}] = len(m.lent)
}

type lentMarker struct {
	*marker
	entity ecs.Entity
}

func (s *Server) watchMarkers() {
	s.detach = append(s.detach, s.world.OnTable.Add(s.watchMarker))
	for _, rows := range s.world.Tables() {
		s.watchMarker(rows)
	}
}

func (s *Server) watchMarker(rows *store.Rows) {
	m, ok := rows.Def.Role.(*marker)
	if !ok {
		return
	}
	at := func(row uint32) ecs.Entity { return ecs.Entity(s.world.At(row)) }
	set := func(row uint32) {
		s.markers.reading = true // a pointer from Mut is still good after a Set
		err := m.set(s, at(row))
		s.markers.reading = false
		s.faults.report(err)
	}
	s.detach = append(s.detach,
		rows.Observe(store.Replaced, set),
		rows.Observe(store.Lent, func(row uint32) { s.markers.lent = append(s.markers.lent, lentMarker{m, at(row)}) }),
		rows.Observe(store.Removing, func(row uint32) {
			if !s.world.Dying(s.world.At(row)) { // a deleted entity was not hidden first
				m.stop(s, at(row))
			}
		}))
	for row := range rows.All() {
		set(row)
	}
}

// replayMarkers makes the calls for lent markers, which may still be written afterwards, and
// returns their errors.
func (s *Server) replayMarkers() (errs []error) {
	m := &s.markers
	m.reading = true
	for i, lent := range m.lent {
		if i < m.overruled[subject{lent.entity, lent.about}] {
			continue
		}
		if err := lent.set(s, lent.entity); err != nil {
			errs = append(errs, err)
		}
	}
	m.reading = false
	return errs
}

// takeMarkers makes those calls for the last time.
func (s *Server) takeMarkers() {
	errs := s.replayMarkers()
	s.markers = markers{}
	for _, err := range errs {
		s.faults.report(err)
	}
}
