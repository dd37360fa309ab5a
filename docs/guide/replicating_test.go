package guide_test

import (
	"context"
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/server"
	"github.com/facet/facet/transport"
)

func Example_marks() {
	world, srv, _, view, _, tick := start()

	e := world.Spawn()
	Name.Set(world, e, "orc") // replicates by the schema's rule
	Health.Set(world, e, 100)
	check(srv.SetNetworked(e, nil))        // nil: every ready player
	check(srv.SetReliable(e, Health, nil)) // nil: everyone who sees e

	tick()
	for e, name := range Name.All(view) {
		fmt.Println(name, Health.Has(view, e))
	}
	// Output: orc true
}

func Example_markers() {
	world, _, alice, view, _, tick := start()
	e := world.Spawn()
	Health.Set(world, e, 100)

	server.Networked.Set(world, e, filter.All)
	server.Reliable(Health).Set(world, e, alice)

	tick()
	for _, health := range Health.All(view) {
		fmt.Println(health)
	}
	// Output: 100
}

func Example_loop() {
	world, srv, alice, view, cl, _ := start()
	listening, conn := transport.Pipe()
	conns := map[filter.Player]transport.Conn{alice: listening}
	e := world.Spawn()
	Position.Set(world, e, Vec2{1, 2})
	check(srv.SetNetworked(e, nil))

	for p, buf := range srv.CollectUpdates() {
		if err := conns[p].Send(buf); err != nil {
			srv.PausePlayer(p)
		}
	}
	for p, buf := range srv.CollectUnreliable() {
		_ = conns[p].SendDatagram(buf) // a lost one is replaced next tick
	}

	for p, conn := range conns {
		if !srv.IsPlayerReady(p) && conn.Stats().Queued == 0 {
			check(srv.MarkPlayerReady(p))
		}
	}

	ctx := context.Background()
	msg, err := conn.Receive(ctx)
	check(err)
	check(cl.Apply(msg.Data))

	for _, at := range Position.All(view) {
		fmt.Println(at)
	}
	// Output: {1 2}
}

func Example_join() {
	world, srv, _, view, cl, _ := start()
	check(srv.SetNetworked(world.Spawn(), nil))

	bob := srv.AddPlayer()
	full, err := srv.GetFull(bob)
	check(err)
	check(cl.ApplyFull(full)) // on the client, perhaps behind a loading screen
	check(srv.MarkPlayerReady(bob))

	fmt.Println(view.Len())
	// Output: 1
}

func Example_filters() {
	world, srv, alice, _, _, _ := start()
	bob, flag := srv.AddPlayer(), world.Spawn()

	red, dead := srv.Filter(alice, bob), srv.Filter()
	check(srv.SetNetworked(flag, red.Exclude(dead)))
	dead.Add(alice)
	fmt.Println(srv.Sees(alice, flag), srv.Sees(bob, flag))
	// Output: false true
}

func Example_groups() {
	world, srv, alice, _, _, _ := start()
	console := world.Spawn()

	check(srv.SetNetworked(console, filter.AnyOf(filter.Group("admins"), filter.Alias("host"))))
	check(srv.AddPlayerAlias(alice, "host"))
	fmt.Println(srv.Sees(alice, console))
	// Output: true
}

func Example_ownership() {
	world, srv, alice, view, cl, tick := start()

	gun := world.Spawn()
	Ammo.Set(world, gun, 6) // shared with schema.To(filter.Owner)
	check(srv.SetNetworked(gun, nil))
	cl.OnOwnerChanged(func(e ecs.Entity, owns bool) { fmt.Println(owns, Ammo.Has(view, e)) })

	check(srv.SetOwner(gun, alice))
	tick()
	check(srv.SetOwner(gun, 0))
	tick()
	// Output:
	// true true
	// false false
}

func Example_ownerGroup() {
	world, srv, alice, _, _, _ := start()
	bob, mine := srv.AddPlayer(), world.Spawn()

	red := srv.Filter(alice, bob)
	check(srv.SetOwnerGroup(alice, red))
	check(srv.SetOwner(mine, alice))
	check(srv.SetNetworked(mine, filter.OwnerGroup))
	fmt.Println(srv.Sees(bob, mine))
	// Output: true
}
