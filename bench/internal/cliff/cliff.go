// Package cliff holds pairs of workloads whose ratio of tick times shows whether
// cost follows change.
package cliff

import (
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/schema"
)

// A Cliff is a workload to time against a base.
type Cliff struct {
	Name       string
	Limit      float64 // the most that the ratio should be; 0: no target
	Base, Spec workload.Spec
}

// The limits for ten times the size. Both leave room for a world that outgrows a cache.
const (
	flat   = 2.5 // the changes and the bytes stay the same
	linear = 18  // they grow with the size
)

// All returns every cliff.
func All() []Cliff {
	return []Cliff{
		{"not_owner", 12, avatars(false), avatars(true)},
		{"lobby", 3, lobby(false), lobby(true)},
		tenfold("entities", flat, idle),
		tenfold("everything", linear, zones),
		{"pairs", 3, workload.Broadcast, onPairs()},
		{"crowd", 30, workload.Join, crowd(workload.Join)},
		{"crowd_getfull", 0, workload.JoinGetFull, crowd(workload.JoinGetFull)},
		{"plaza", 45, plaza(false), plaza(true)},

		tenfold("players", flat, quietPlayers),
		tenfold("deep_graph", linear, deepGraph),
		tenfold("wide_graph", flat, wideGraph),
		tenfold("fan_in", linear, fanIn),
		tenfold("fan_out", linear, fanOut),
		tenfold("func", flat, underFunc),
		tenfold("parent_trees", flat, func(scale int) workload.Spec { return families(1000*scale, 10) }),
		tenfold("parent_depth", linear, func(scale int) workload.Spec { return families(10, 100*scale) }),
		tenfold("owner_changes", flat, ownerChanges),
		tenfold("component_types", flat, componentTypes),
		tenfold("msgpack", flat, msgpackValues),
		tenfold("unreliable", linear, unreliable),
		tenfold("acked_at_rest", flat, ackedAtRest),
	}
}

func tenfold(name string, limit float64, at func(scale int) workload.Spec) Cliff {
	return Cliff{name + "_10x", limit, at(1), at(10)}
}

func idle(scale int) workload.Spec {
	s := workload.Idle
	s.Entities *= scale
	return s
}

func zones(scale int) workload.Spec {
	s := workload.Zones
	for _, size := range []*int{&s.Entities, &s.Players, &s.Moves, &s.Rows, &s.EntitySteps, &s.PlayerSteps} {
		*size *= scale
	}
	return s
}

func crowd(join workload.Spec) workload.Spec {
	join.Players = 100
	return join
}

// unreliable sends every position in every tick, so its bytes grow with the size.
func unreliable(scale int) workload.Spec {
	return workload.Spec{Entities: 1000 * scale, Players: 100, Moves: 100, Position: []schema.Option{schema.Unreliable}}
}

// ackedAtRest has acked positions that never change, and reliable writes beside them.
func ackedAtRest(scale int) workload.Spec {
	return workload.Spec{
		Entities: 5000 * scale, Players: 20, HealthWrites: 10,
		Position: []schema.Option{schema.Acked}, Acknowledge: true,
	}
}

// TurnoverTicks of Turnover make a million spawns and deletes, and ten thousand joins and leaves.
const TurnoverTicks = 2000

// Turnover replaces entities and players, and with them the filters that name a player.
var Turnover = workload.Spec{
	Entities: 10_000, Players: 100, Churn: 500, PrivateHealth: true,
	Twist: func(g *workload.Game) workload.Twist {
		return workload.Twist{Write: func() {
			for range 5 {
				g.Replace(other(g))
			}
		}}
	},
}

// other picks any player but the first, whose client is checked.
func other(g *workload.Game) int { return 1 + g.Pick(len(g.Players)-1) }
