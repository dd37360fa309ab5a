package pairs_test

import (
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/pairs"
)

func Example() {
	world := ecs.NewWorld()
	owes := pairs.NewRelation[uint32]("owes")
	alice, bob, sword := world.Spawn(), world.Spawn(), world.Spawn()
	owes.Set(world, alice, bob, 50)
	pairs.ChildOf.Add(world, sword, bob)
	fmt.Println(owes.Get(world, alice, bob))

	world.Delete(bob)
	fmt.Println(owes.Has(world, alice, bob), world.Alive(sword))
	// Output:
	// 50 true
	// false false
}

func ExampleOf() {
	world := ecs.NewWorld()
	health := ecs.NewComponent[uint16]("health")
	maximum, regenerates := pairs.NewRelation[struct{}]("maximum"), pairs.NewRelation[float32]("regenerates")
	e := world.Spawn()
	pairs.Of(maximum, health).Set(world, e, 100) // holds the target's type
	regenerates.For(health).Set(world, e, 0.5)   // holds the relation's
	fmt.Println(pairs.Of(maximum, health).Get(world, e))
	// Output: 100 true
}
