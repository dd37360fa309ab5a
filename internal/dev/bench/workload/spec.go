// Package workload runs the benchmark workloads on Facet's public API. A suite
// copies one of the standard specs and changes its sizes or its mode.
package workload

import (
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
)

// A Spec describes a world and what happens in each of its ticks. Every entity has
// a Position and a Health.
type Spec struct {
	Entities, Players int
	// Position holds Position's options in the schema; by default, Reliable.
	Position []schema.Option
	// Moves is how many times a tick picks an entity and writes its Position.
	Moves int

	// Columns and Rows, each at least 4, make a wrapping grid of zones, of which a
	// player sees 3×3. Without them every player sees every entity.
	Columns, Rows int
	// EntitySteps and PlayerSteps are how many of each go one zone east in a tick.
	EntitySteps, PlayerSteps int

	// PrivateHealth shows entity i's Health only to player i%Players.
	PrivateHealth bool
	// HealthWrites is how many times a tick picks an entity and writes its Health.
	HealthWrites int

	// Churn is how many of the oldest entities a tick replaces with new ones.
	Churn int

	// Rejoin makes every player leave in each tick, and as many join with no full
	// state cached. It does not combine with zones or PrivateHealth.
	Rejoin bool
	// GetFull makes players who rejoin take their state from GetFull.
	GetFull bool

	// Apply measures player 0's client applying each tick, in place of the server.
	Apply bool
	// Acknowledge gives every player a real client, whose acknowledgements each tick
	// applies. It does not combine with Rejoin or Apply.
	Acknowledge bool

	// Shared holds further entries of the schema.
	Shared []schema.Entry
	// Twist is called once on each new game, to add marks and data of its own.
	Twist func(*Game) Twist
}

// Schema returns what the workload's server and clients agree on.
func (s Spec) Schema() (*schema.Schema, error) {
	position := s.Position
	if position == nil {
		position = []schema.Option{schema.Reliable}
	}
	base := []schema.Entry{schema.Share(Position, position...), schema.Share(Health, schema.Reliable)}
	return schema.New(append(base, s.Shared...)...)
}

// A Twist is what a suite adds to a game's ticks and checks. Any field may be nil.
type Twist struct {
	// Write makes further changes in each tick.
	Write func()
	// Sees reports whether the twist's filters show entity i to player p.
	Sees func(p, i int) bool
	// Tally sums up the twist's own data on an entity, all of which player 0 must see.
	Tally func(*ecs.World, ecs.Entity) int
}

// The standard workloads, which package floor defines.
var (
	Broadcast   = Spec{Entities: 10_000, Players: 100, Moves: 1000}
	Zones       = Spec{Entities: 50_000, Players: 500, Moves: 5000, Columns: 32, Rows: 32, EntitySteps: 50, PlayerSteps: 5}
	Private     = Spec{Entities: 10_000, Players: 1000, Moves: 500, PrivateHealth: true, HealthWrites: 500}
	Idle        = Spec{Entities: 200_000, Players: 100, Moves: 10}
	Churn       = Spec{Entities: 10_000, Players: 100, Churn: 500}
	Join        = Spec{Entities: 10_000, Players: 1, Rejoin: true}
	JoinGetFull = Spec{Entities: 10_000, Players: 1, Rejoin: true, GetFull: true}
	Apply       = Spec{Entities: 10_000, Players: 100, Moves: 1000, Apply: true}
)

// rng is the generator that the floor and the Colyseus driver use, so that all
// three make the same writes.
type rng uint32

func (r *rng) pick(n int) int {
	*r = *r*1664525 + 1013904223
	return int(uint64(*r) * uint64(n) >> 32)
}
