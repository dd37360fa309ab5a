package predict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/core/store"
)

// Spawns makes entities on the owner before the server has, such as bullets, and matches each with
// the server's by a key.
type Spawns[K comparable] struct {
	t       *clientHalf
	key     ecs.Component[K]
	life    time.Duration
	known   [2]map[K]ecs.Entity // in World and in View
	waiting []waiting           // oldest first
}

type waiting struct {
	entity store.Entity
	since  float64
}

// NewSpawns returns the spawns that are told apart by a shared component, whose value both ends
// can work out, such as a step's Owner and Tick. A prediction that the server has not matched within
// life is deleted; 0 means a second.
func NewSpawns[K comparable](n *facet.Net, key ecs.Component[K], life time.Duration) (*Spawns[K], error) {
	t := halvesOf(n).client
	if _, _, err := t.entries(key); err != nil {
		return nil, err
	}
	if life < 0 {
		return nil, fmt.Errorf("predict: %s: %w: a negative life", key.Name(), facet.ErrMisuse)
	}
	s := &Spawns[K]{t: t, key: key, life: cmp.Or(life, time.Second)}
	for i, w := range [...]*ecs.World{n.World(), n.View()} {
		known := map[K]ecs.Entity{}
		s.known[i] = known
		key.OnAdd(w, func(e ecs.Entity, k K) { known[k] = e })
		key.OnRemove(w, func(e ecs.Entity, k K) {
			if known[k] == e {
				delete(known, k)
			}
		})
	}
	key.OnRemove(n.View(), func(e ecs.Entity, _ K) { t.forgetSpawn(store.Entity(e)) })
	client.HandleCustom(n.Client(), key, s.adopt)
	t.sweeps = append(t.sweeps, s.expire)
	return s, nil
}

// Spawn returns the entity of w with this key, and whether it has just made it, in which case the
// caller gives it its components. Call it from a step, with the step's World and Owner: a replay, or
// an entity that the server's has beaten, then makes no second one. On the server the entity
// belongs to owner, and is networked to everyone until SetNetworked gives it a filter. On the
// owner, a kind's factory runs once, for the prediction. When the two are matched, the prediction
// loses the shared components and pairs that the server has not sent.
func (s *Spawns[K]) Spawn(w *ecs.World, owner filter.Player, key K) (e ecs.Entity, made bool) {
	n, known := s.t.net, s.known[1]
	if w == n.World() {
		known = s.known[0]
	}
	if e, ok := known[key]; ok {
		return e, false
	}
	e = w.Spawn()
	if srv := n.Server(); w == n.World() {
		if entry, _, _ := s.t.entries(s.key); entry.Mode == 0 {
			s.t.game.Report(srv.SetOnce(e, s.key, filter.All))
		}
		s.t.game.Report(cmp.Or(srv.SetNetworked(e, filter.All), srv.SetCustom(e, globalid.By(s.key)), srv.SetOwner(e, owner)))
	} else {
		s.t.spawned[store.Entity(e)] = true
		s.t.spawnedBy[store.Entity(e)] = owner
		s.waiting = append(s.waiting, waiting{store.Entity(e), s.t.local})
	}
	s.key.Set(w, e, key)
	return e, true
}

func (t *clientHalf) forgetSpawn(e store.Entity) {
	delete(t.spawned, e)
	delete(t.spawnedBy, e)
}

// ownerOf returns who owns an entity of View, or will once the server has spawned it.
func (t *clientHalf) ownerOf(e ecs.Entity) filter.Player {
	if owner, ok := t.spawnedBy[store.Entity(e)]; ok {
		return owner
	}
	if t.net.Client().Owns(e) {
		return t.net.Me().ID
	}
	return t.net.Owner(t.net.View(), e)
}

// IfPredicted runs a kind's factory for a predicted spawn, which no frame will announce.
func (t *clientHalf) IfPredicted(e ecs.Entity, factory func()) {
	if t.spawned[store.Entity(e)] {
		t.factories = append(t.factories, factory)
	}
}

func (t *clientHalf) runFactories() {
	factories := t.factories
	t.factories = nil
	for _, factory := range factories {
		factory()
	}
}

func (s *Spawns[K]) adopt(key K) (ecs.Entity, bool) {
	e := s.known[1][key]
	if !s.t.spawned[store.Entity(e)] {
		return 0, true
	}
	s.t.forgetSpawn(store.Entity(e))
	s.t.trimmer.trim(s.t, store.Entity(e))
	return e, true
}

func (s *Spawns[K]) expire() {
	for len(s.waiting) > 0 {
		w := s.waiting[0]
		if s.t.spawned[w.entity] && s.t.local-w.since < s.t.ticks(s.life) {
			return
		}
		s.waiting = slices.Delete(s.waiting, 0, 1)
		if s.t.spawned[w.entity] {
			s.t.net.View().Delete(ecs.Entity(w.entity))
		}
	}
}
