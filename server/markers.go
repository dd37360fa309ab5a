package server

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/store"
)

// Marker components are a second spelling of the server's calls. Setting one on an entity makes
// the Set call, removing it makes the Stop call, and errors go to Config.OnError. The calls do
// not add these components.
var (
	// Networked stands for SetNetworked and StopNetworked.
	Networked = newMarker("Networked", (*Server).SetNetworked, (*Server).StopNetworked)
	// Custom stands for SetCustom and RemoveCustom.
	Custom = newMarker[globalid.Custom]("Custom", (*Server).SetCustom, (*Server).RemoveCustom)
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
	set  func(s *Server, e ecs.Entity) error
	stop func(s *Server, e ecs.Entity)
}

func newMarker[T any](name string, set func(*Server, ecs.Entity, T) error, stop func(*Server, ecs.Entity)) ecs.Component[T] {
	c := ecs.NewComponent[T](name)
	store.KeyOf(c).Def.Role = &marker{stop: stop, set: func(s *Server, e ecs.Entity) error {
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
		if home = key.Def; !key.IsPair {
			id = home.Public.(ecs.ID) // not a pointer that the caller may change
		}
	}
	return store.Derive(home, markerKey{kind, key}, func() *store.Def {
		return store.KeyOf(newMarker(kind+"("+key.String()+")",
			func(s *Server, e ecs.Entity, f filter.Input) error { return set(s, e, id, f) },
			func(s *Server, e ecs.Entity) { s.clearMark(e, id, stopped) },
		)).Def
	}).Public.(ecs.Component[filter.Input])
}

// markers lists the markers that Mut has handed out. Their values are read when they next matter.
type markers []lentMarker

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
	set := func(row uint32) { s.report(m.set(s, at(row))) }
	s.detach = append(s.detach,
		rows.Observe(store.Replaced, set),
		rows.Observe(store.Lent, func(row uint32) { s.markers = append(s.markers, lentMarker{m, at(row)}) }),
		rows.Observe(store.Removing, func(row uint32) {
			if !s.world.Dying(s.world.At(row)) { // a deleted entity was not hidden first
				m.stop(s, at(row))
			}
		}))
	for row := range rows.All() {
		set(row)
	}
}

// replayMarkers makes the calls for lent markers, which may still be written afterwards.
func (s *Server) replayMarkers() {
	for _, lent := range s.markers {
		_ = lent.set(s, lent.entity) // takeMarkers reports it
	}
}

// takeMarkers makes those calls for the last time.
func (s *Server) takeMarkers() {
	lent := s.markers
	s.markers = nil
	for _, m := range lent {
		s.report(m.set(s, m.entity))
	}
}
