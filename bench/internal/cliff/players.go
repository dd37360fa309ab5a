package cliff

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/schema"
)

// avatars writes 1,000 owned positions in each tick. Player 0 owns none, and so sees all.
func avatars(notOwner bool) workload.Spec {
	return workload.Spec{Entities: 1000, Players: 1000, Twist: func(g *workload.Game) workload.Twist {
		for i, e := range g.Entities {
			g.Note(g.Server.SetOwner(e, g.Players[1+i%(len(g.Players)-1)]))
			if notOwner {
				g.Note(g.Server.SetReliable(e, workload.Position, filter.NotOwner))
			}
		}
		return workload.Twist{Write: func() {
			for _, e := range g.Entities {
				workload.Position.Mut(g.World, e).X++
			}
		}}
	}}
}

// lobby gives each entity a source of its own, which holds one player. With turnover,
// one player leaves in each tick, and a new one takes its place in its five sources.
func lobby(turnover bool) workload.Spec {
	return workload.Spec{Entities: 50_000, Players: 10_000, Moves: 100, Twist: func(g *workload.Game) workload.Twist {
		sources := make([]*filter.Source, len(g.Entities))
		for i, e := range g.Entities {
			sources[i] = g.Server.Filter(g.Players[i%len(g.Players)])
			g.Note(g.Server.SetNetworked(e, sources[i]))
		}
		twist := workload.Twist{Sees: func(p, i int) bool { return i%len(g.Players) == p }}
		if turnover {
			p := 0 // not picked, which would alter the moves
			twist.Write = func() {
				p = p%(len(g.Players)-1) + 1
				g.Replace(p)
				for i := p; i < len(sources); i += len(g.Players) {
					sources[i].Add(g.Players[p])
				}
			}
		}
		return twist
	}}
}

// quietPlayers shows each entity to one of the first 100 players, and nothing to the rest.
// Both collects run.
func quietPlayers(scale int) workload.Spec {
	const viewers = 100
	return workload.Spec{
		Entities: 10_000, Players: 1000 * scale, Moves: 100, Position: []schema.Option{schema.Reliable},
		Twist: func(g *workload.Game) workload.Twist {
			for i, e := range g.Entities {
				g.Note(g.Server.SetNetworked(e, g.Players[i%viewers]))
			}
			return workload.Twist{Sees: func(p, i int) bool { return i%viewers == p }}
		},
	}
}

// ownerChanges shows each entity to its owner alone, and hands ten over in each tick.
func ownerChanges(scale int) workload.Spec {
	return workload.Spec{Entities: 10_000 * scale, Players: 100, Twist: func(g *workload.Game) workload.Twist {
		owners := make([]int, len(g.Entities))
		handOver := func(i int) {
			owners[i] = g.Pick(len(g.Players))
			g.Note(g.Server.SetOwner(g.Entities[i], g.Players[owners[i]]))
		}
		for i, e := range g.Entities {
			handOver(i)
			g.Note(g.Server.SetNetworked(e, filter.Owner))
		}
		return workload.Twist{
			Sees: func(p, i int) bool { return owners[i] == p },
			Write: func() {
				for range 10 {
					handOver(g.Pick(len(owners)))
				}
			},
		}
	}}
}
