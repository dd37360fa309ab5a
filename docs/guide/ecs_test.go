// The snippets of ecs.md are in package guide, apart from the other pages', so that the page can
// declare every name that it uses.

package guide

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/facettest"
	"github.com/facet/facet/schema"
)

type Vec struct{ X, Y float32 }

var (
	Position = ecs.NewComponent[Vec]("position")
	Velocity = ecs.NewComponent[Vec]("velocity")
	Health   = ecs.NewComponent[int32]("health")
	Frozen   = ecs.NewTag("frozen")
)

func Example_ecsEntities() {
	world := ecs.NewWorld()
	orc := world.Spawn()
	fmt.Println(world.Alive(orc), world.Len())

	world.Delete(orc)
	fmt.Println(world.Alive(orc), world.Len())
	// Output:
	// true 1
	// false 0
}

func Example_ecsValues() {
	world := ecs.NewWorld()
	orc := world.Spawn()
	Health.Set(world, orc, 100)
	*Health.Mut(world, orc) -= 30
	fmt.Println(Health.Get(world, orc))

	Health.Remove(world, orc)
	fmt.Println(Health.Get(world, orc))
	// Output:
	// 70 true
	// 0 false
}

func Example_ecsQueries() {
	world := ecs.NewWorld()
	wolf := world.Spawn()
	yeti := world.Spawn()
	for _, e := range []ecs.Entity{wolf, yeti} {
		Position.Set(world, e, Vec{})
		Velocity.Set(world, e, Vec{X: 2})
	}
	Frozen.Add(world, yeti)

	for e, row := range ecs.Query2(world, Velocity, Position, ecs.Without(Frozen)) {
		velocity, at := row.A, row.B
		Position.Set(world, e, Vec{at.X + velocity.X, at.Y + velocity.Y})
	}
	for _, at := range ecs.Query(world, Position, ecs.With(Frozen)) {
		fmt.Println("frozen at", at)
	}
	for _, at := range ecs.Query(world, Position, ecs.Without(Frozen)) {
		fmt.Println("moved to", at)
	}
	// Output:
	// frozen at {0 0}
	// moved to {2 0}
}

func Example_ecsObservers() {
	world := ecs.NewWorld()
	Health.OnAdd(world, func(_ ecs.Entity, health int32) { fmt.Println("starts with", health) })
	Health.OnRemove(world, func(_ ecs.Entity, health int32) { fmt.Println("ends with", health) })

	orc := world.Spawn()
	Health.Set(world, orc, 100)
	Health.Set(world, orc, 5)
	world.Delete(orc)
	// Output:
	// starts with 100
	// ends with 5
}

func Example_ecsTracker() {
	world := ecs.NewWorld()
	tracker := Health.Track(world)
	defer tracker.Close()

	orc := world.Spawn()
	Health.Set(world, orc, 100)
	*Health.Mut(world, orc) -= 30
	for e := range tracker.Changed() {
		fmt.Println(Health.Get(world, e))
	}
	// Output: 70 true
}

// A Soldier is the game's own struct. It knows nothing of Facet.
type Soldier struct {
	At     Vec
	Health int32
}

// A Battle is the game's own simulation.
type Battle struct {
	Soldiers map[int]*Soldier
	Changed  []int // the ids of those that were added, changed or removed; repeats are fine
}

func (b *Battle) Hurt(id int, damage int32) {
	soldier := b.Soldiers[id]
	soldier.Health -= damage
	if soldier.Health <= 0 {
		delete(b.Soldiers, id)
	}
	b.Changed = append(b.Changed, id)
}

var (
	Unit   = facet.NewKind("unit", Position, Health)
	Schema = schema.Must(
		schema.Share(Position, schema.Acked),
		schema.Share(Health, schema.Reliable),
		Unit.Entry(),
	)
)

// mirror keeps an entity in the game's world for each soldier of the battle.
func mirror(game *facet.Net, battle *Battle) {
	world := game.World()
	entities := map[int]ecs.Entity{}
	game.OnTick(func(time.Duration) {
		for _, id := range battle.Changed {
			soldier, alive := battle.Soldiers[id]
			if !alive {
				world.Delete(entities[id])
				delete(entities, id)
				continue
			}
			if entities[id] == 0 {
				entities[id] = Unit.Spawn(game, nil)
			}
			ecs.SetIfChanged(world, entities[id], Position, soldier.At)
			ecs.SetIfChanged(world, entities[id], Health, soldier.Health)
		}
		battle.Changed = battle.Changed[:0]
	})
}

func TestAMirrorWritesOnlyWhatChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		battle := &Battle{Soldiers: map[int]*Soldier{}}
		for id := range 100 {
			battle.Soldiers[id] = &Soldier{At: Vec{X: float32(id)}, Health: 10}
			battle.Changed = append(battle.Changed, id)
		}
		game := facettest.New(t, Schema, facet.Config{})
		mirror(game.Server, battle)
		ann := game.Join("ann")
		game.Advance(time.Second)
		require.Equal(t, 100, ann.View().Len())

		moved := Position.Track(game.Server.World())
		hurt := Health.Track(game.Server.World())
		require.Len(t, slices.Collect(moved.Changed()), 100)
		require.Len(t, slices.Collect(hurt.Changed()), 100)
		battle.Hurt(7, 3)
		battle.Hurt(8, 5)
		battle.Hurt(8, 5)
		game.Advance(time.Second)
		require.Empty(t, slices.Collect(moved.Changed()))
		require.Len(t, slices.Collect(hurt.Changed()), 1)

		seen := map[int]*Soldier{}
		for _, row := range ecs.Query2(ann.View(), Position, Health) {
			seen[int(row.A.X)] = &Soldier{At: row.A, Health: row.B}
		}
		require.Equal(t, battle.Soldiers, seen)
	})
}
