package game

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
)

const (
	speed       = 7.0 // metres a second
	reloadTicks = 18
)

// rig names all that step writes. A correction of over 3 m is a respawn, and is drawn as a jump.
var rig = predict.Rig{For: fighter.Tag(), State: []ecs.ID{position, facing, reload}, Snap: 3}

// step is a fighter's tick, and reports whether it fired. The server runs it, and so does the
// fighter's owner, without waiting.
func step(s predict.Step[Controls]) (fired bool) {
	w := s.World
	e := s.Entity
	if !alive(w, e) {
		return false
	}
	at, _ := position.Get(w, e)
	ecs.SetIfChanged(w, e, position, confine(at.Add(s.Input.Move.Unit().Scale(speed*s.Dt.Seconds()))))
	if aim := s.Input.Aim.Unit(); aim != (Vec{}) {
		ecs.SetIfChanged(w, e, facing, aim)
	}
	switch wait, _ := reload.Get(w, e); {
	case wait > 0:
		reload.Set(w, e, wait-1)
	case s.Input.Fire:
		reload.Set(w, e, reloadTicks)
		return true
	}
	return false
}

func alive(w *ecs.World, e ecs.Entity) bool {
	left, _ := health.Get(w, e)
	return left > 0
}

// trace follows a fighter's shot, with each enemy placed by where, and returns the one that it hit.
// The owner passes what it draws, and the server what the owner drew, so the two agree.
func trace(s predict.Step[Controls], where func(ecs.Entity) (Vec, bool)) (beam Shot, victim ecs.Entity) {
	w := s.World
	shooter := s.Entity
	from, _ := position.Get(w, shooter)
	aim, _ := facing.Get(w, shooter)
	by, _ := badge.Get(w, shooter)
	aim = aim.Unit()
	far := reach(from, aim)
	for e, other := range badge.All(w) {
		if other.Team == by.Team || !alive(w, e) {
			continue
		}
		if at, seen := where(e); seen {
			if d := (Circle{at, Radius}).distance(from, aim); d < far {
				far = d
				victim = e
			}
		}
	}
	return Shot{From: from, To: from.Add(aim.Scale(far)), Team: by.Team, Hit: victim != 0, Tick: s.Tick}, victim
}
