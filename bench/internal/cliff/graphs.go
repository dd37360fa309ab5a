package cliff

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
)

// A switchboard is sources in which the first and the last player keep changing
// places, so that every tick both shows and hides.
type switchboard struct {
	game    *workload.Game
	sources []*filter.Source
	on      []bool
}

func newSwitchboard(g *workload.Game, n int) *switchboard {
	b := &switchboard{game: g, on: make([]bool, n)}
	for range n {
		b.sources = append(b.sources, g.Server.Filter(g.Players[other(g)]))
	}
	return b
}

func (b *switchboard) flip(i int) {
	comes, goes := b.game.Players[0], b.game.Players[len(b.game.Players)-1]
	if b.on[i] = !b.on[i]; !b.on[i] {
		comes, goes = goes, comes
	}
	b.sources[i].Add(comes)
	b.sources[i].Remove(goes)
}

// twist flips one source in each tick. Each decides an equal run of the entities.
func (b *switchboard) twist() workload.Twist {
	b.flip(0) // so that a lone source is on when the warm-up ends
	run := len(b.game.Entities) / len(b.sources)
	return workload.Twist{
		Write: func() { b.flip(b.game.Pick(len(b.sources))) },
		Sees:  func(_, i int) bool { return b.on[i/run] },
	}
}

func graph(entities int, build func(*workload.Game) *switchboard) workload.Spec {
	return workload.Spec{Entities: entities, Players: 100, Twist: func(g *workload.Game) workload.Twist {
		return build(g).twist()
	}}
}

// deepGraph passes each change down a chain of derived nodes.
func deepGraph(scale int) workload.Spec {
	return graph(1, func(g *workload.Game) *switchboard {
		b := newSwitchboard(g, 1)
		node := b.sources[0].Extend(g.Players[1])
		for range 50 * scale {
			node = node.Exclude(g.Players[other(g)]).Extend(g.Players[other(g)])
		}
		g.Note(g.Server.SetNetworked(g.Entities[0], node))
		return b
	})
}

// wideGraph derives a node from each of many sources, so a change reaches only one.
func wideGraph(scale int) workload.Spec {
	return graph(1000*scale, func(g *workload.Game) *switchboard {
		b := newSwitchboard(g, len(g.Entities))
		banned := g.Server.Filter(g.Players[1])
		for i, e := range g.Entities {
			g.Note(g.Server.SetNetworked(e, b.sources[i].Exclude(banned)))
		}
		return b
	})
}

// fanIn is the union of many sources, of which one changes.
func fanIn(scale int) workload.Spec {
	return graph(1, func(g *workload.Game) *switchboard {
		b := newSwitchboard(g, 1)
		inputs := []filter.Input{b.sources[0]}
		for _, quiet := range newSwitchboard(g, 100*scale).sources {
			inputs = append(inputs, quiet)
		}
		g.Note(g.Server.SetNetworked(g.Entities[0], filter.AnyOf(inputs...)))
		return b
	})
}

// fanOut derives many nodes from one source, so a change reaches them all.
func fanOut(scale int) workload.Spec {
	return graph(500*scale, func(g *workload.Game) *switchboard {
		b := newSwitchboard(g, 1)
		for i, quiet := range newSwitchboard(g, len(g.Entities)).sources {
			g.Note(g.Server.SetNetworked(g.Entities[i], b.sources[0].Extend(quiet)))
		}
		return b
	})
}

// families is chains of entities that follow their parents. One root's filter changes in each tick.
func families(chains, depth int) workload.Spec {
	s := graph(chains*depth, func(g *workload.Game) *switchboard {
		b := newSwitchboard(g, chains)
		for i, e := range g.Entities {
			if i%depth == 0 {
				g.Note(g.Server.SetNetworked(e, b.sources[i/depth]))
			} else {
				pairs.ChildOf.Add(g.World, e, g.Entities[i-1])
				g.Note(g.Server.SetNetworked(e, filter.Parent))
			}
		}
		return b
	})
	s.Shared = []schema.Entry{schema.Share(pairs.ChildOf, schema.Reliable)}
	return s
}

// underFunc has every entity under one predicate, whose answers stay the same.
func underFunc(scale int) workload.Spec {
	return workload.Spec{Entities: 10_000 * scale, Players: 100, Moves: 100, Twist: func(g *workload.Game) workload.Twist {
		firstHalf := g.Server.FilterPredicator(func(p filter.Player) bool { return p < g.Players[len(g.Players)/2] })
		for _, e := range g.Entities {
			g.Note(g.Server.SetNetworked(e, firstHalf))
		}
		return workload.Twist{}
	}}
}
