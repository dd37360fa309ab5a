package guide_test

import (
	"fmt"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
)

func Example_inventory() {
	world, srv, alice, view, cl, tick := start()
	hero, gun := world.Spawn(), world.Spawn()
	check(srv.SetOwner(hero, alice))
	check(srv.SetNetworked(hero, nil))
	Ammo.Set(world, gun, 6)

	pairs.ChildOf.Add(world, gun, hero)
	check(srv.SetOwner(gun, alice))             // for Ammo, which is shared with filter.Owner
	check(srv.SetNetworked(gun, filter.Parent)) // or filter.Owner, to hide the gun itself

	tick()
	seen, _ := cl.GetClientEntity(srv.Ref(gun))
	_, held := pairs.ChildOf.Target(view, seen)
	fmt.Println(held, Ammo.Has(view, seen))
	// Output: true true
}
