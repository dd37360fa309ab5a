package cliff

import (
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
)

// onPairs is broadcast with each move made to a pair, whose target is the next entity.
func onPairs() workload.Spec {
	offset := pairs.NewRelation[workload.Vec3]("offset")
	s := workload.Broadcast
	s.Moves = 0
	s.Shared = []schema.Entry{schema.Share(offset, schema.Reliable)}
	s.Twist = func(g *workload.Game) workload.Twist {
		move := func(i int) {
			e := g.Entities[i]
			target := g.Entities[(i+1)%len(g.Entities)]
			v := offset.Mut(g.World, e, target) // as broadcast writes its component
			v.X += 0.25
			v.Z += 0.5
		}
		for i, e := range g.Entities {
			offset.Add(g.World, e, g.Entities[(i+1)%len(g.Entities)])
			move(i)
		}
		return workload.Twist{
			Write: picks(g, workload.Broadcast.Moves, move),
			Tally: func(w *ecs.World, e ecs.Entity) (quarters int) {
				for _, v := range offset.Targets(w, e) {
					quarters += int(4 * v.X)
				}
				return quarters
			},
		}
	}
	return s
}

// componentTypes gives each entity one of many types, and writes only the first ten.
func componentTypes(scale int) workload.Spec {
	const written = 10
	s := workload.Spec{Entities: 10_000, Players: 100}
	types := make([]ecs.Component[uint32], 50*scale)
	for i := range types {
		types[i] = ecs.NewComponent[uint32](fmt.Sprintf("type%03d", i))
		s.Shared = append(s.Shared, schema.Share(types[i], schema.Reliable))
	}
	s.Twist = func(g *workload.Game) workload.Twist {
		for i, e := range g.Entities {
			types[i%len(types)].Add(g.World, e)
		}
		return workload.Twist{
			Write: func() {
				for i, c := range types[:written] {
					*c.Mut(g.World, g.Entities[i])++
				}
			},
			Tally: func(w *ecs.World, e ecs.Entity) (total int) {
				for _, c := range types[:written] {
					v, _ := c.Get(w, e)
					total += int(v)
				}
				return total
			},
		}
	}
	return s
}

type inventory struct {
	Owner string
	Items []string
	Coins int
}

// msgpackValues gives each entity a value that cannot be packed, and writes 100.
func msgpackValues(scale int) workload.Spec {
	bag := ecs.NewComponent[inventory]("bag")
	return workload.Spec{
		Entities: 10_000 * scale, Players: 100, Shared: []schema.Entry{schema.Share(bag, schema.Reliable)},
		Twist: func(g *workload.Game) workload.Twist {
			for _, e := range g.Entities {
				bag.Set(g.World, e, inventory{Owner: "a wandering trader", Items: []string{"rope", "lamp"}})
			}
			return workload.Twist{
				Write: picks(g, 100, func(i int) { bag.Mut(g.World, g.Entities[i]).Coins++ }),
				Tally: func(w *ecs.World, e ecs.Entity) int {
					v, _ := bag.Get(w, e)
					return v.Coins + len(v.Items)
				},
			}
		},
	}
}

// picks returns a function that picks n entities and calls write with each.
func picks(g *workload.Game, n int, write func(i int)) func() {
	return func() {
		for range n {
			write(g.Pick(len(g.Entities)))
		}
	}
}
