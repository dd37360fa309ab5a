package main

import (
	"context"
	"sync"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
)

const seats = 4

// Nothing in the schema or the rules knows of the cluster.
var (
	gold  = ecs.NewComponent[uint32]("gold")
	miner = facet.NewKind("miner", gold)
	dig   = facet.NewMessage[struct{}]("dig", facet.ToServer)

	game = schema.Must(schema.Share(gold, schema.Reliable), miner.Entry(), dig.Entry())
)

func rules(n *facet.Net) {
	n.OnJoin(func(p *facet.Player) { p.Data = miner.Spawn(n, p) })
	dig.Handle(n, func(p *facet.Player, _ struct{}) { *gold.Mut(n.World(), p.Data.(ecs.Entity))++ })
}

// scores is each player's gold.
type scores map[filter.Player]uint32

func scoresIn(n *facet.Net, w *ecs.World) scores {
	all := scores{}
	for e, amount := range gold.All(w) {
		all[n.Owner(w, e)] = amount
	}
	return all
}

// mines opens rooms for the servers, and remembers them so that the bots' views can be checked.
type mines struct {
	mu    sync.Mutex
	rooms map[string]*facet.Net
}

func (m *mines) open(_ context.Context, room *cluster.Room) (*facet.Net, error) {
	n, err := facet.New(game, facet.Config{Dedicated: true, MaxPlayers: seats, ResumeGrace: 30 * time.Second})
	if err != nil {
		return nil, err
	}
	rules(n)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rooms[room.Name] = n
	return n, nil
}

// match sends everyone to the rooms mine-1, mine-2 and so on.
func match(context.Context, facet.Applicant) (cluster.Rule, error) {
	return cluster.Rule{Pool: "mine"}, nil
}

// truth returns the scores as the room has them, or nil if it has closed.
func (m *mines) truth(room string) scores {
	m.mu.Lock()
	n := m.rooms[room]
	m.mu.Unlock()
	answer := make(chan scores, 1)
	if n.Post(func() { answer <- scoresIn(n, n.World()) }) != nil {
		return nil
	}
	select {
	case all := <-answer:
		return all
	case <-n.Done():
		return nil
	}
}
