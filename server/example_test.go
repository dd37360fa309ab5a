package server_test

import (
	"fmt"
	"slices"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/server"
)

var (
	Health = ecs.NewComponent[uint16]("health")
	Place  = ecs.NewComponent[[2]float32]("place")
	Hand   = ecs.NewComponent[string]("hand")
	Schema = schema.Must(
		schema.Share(Health),
		schema.Share(Place),
		schema.Share(Hand, schema.Reliable, schema.To(filter.Owner)),
		schema.Share(pairs.ChildOf),
	)
)

// check stands for the game's own handling of errors.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// table is a server with two ready players, alice and bob, and their clients.
type table struct {
	world   *ecs.World
	srv     *server.Server
	worlds  map[filter.Player]*ecs.World
	clients map[filter.Player]*client.Client
}

const alice, bob filter.Player = 1, 2

func setUp() (*ecs.World, *server.Server, *table) {
	g := &table{world: ecs.NewWorld(), worlds: map[filter.Player]*ecs.World{}, clients: map[filter.Player]*client.Client{}}
	g.srv = server.New(g.world, Schema, server.Config{})
	for range 2 {
		p := g.srv.AddPlayer()
		check(g.srv.MarkPlayerReady(p))
		g.worlds[p] = ecs.NewWorld()
		g.clients[p] = client.New(g.worlds[p], Schema, client.Config{})
	}
	return g.world, g.srv, g
}

func (g *table) tick() {
	for p, buf := range g.srv.CollectUpdates() {
		check(g.clients[p].ApplyUpdates(buf))
	}
}

// show ticks, and prints each player's values of c.
func show[T any](g *table, c ecs.Component[T]) {
	g.tick()
	values := func(p filter.Player) (all []T) {
		for _, v := range c.All(g.worlds[p]) {
			all = append(all, v)
		}
		return all
	}
	fmt.Println("alice:", values(alice), "bob:", values(bob))
}

func Example() {
	world := ecs.NewWorld()
	srv := server.New(world, Schema, server.Config{})
	defer srv.Close()
	player := srv.AddPlayer()
	check(srv.MarkPlayerReady(player))

	e := world.Spawn()
	Health.Set(world, e, 100)
	check(srv.SetNetworked(e, nil))
	check(srv.SetReliable(e, Health, nil))

	view := ecs.NewWorld()
	c := client.New(view, Schema, client.Config{})
	for _, buf := range srv.CollectUpdates() {
		check(c.ApplyUpdates(buf))
	}
	local, _ := c.GetClientEntity(srv.Ref(e))
	fmt.Println(Health.Get(view, local))
	// Output: 100 true
}

func ExampleServer_SetNetworked() {
	world, srv, game := setUp()
	e := world.Spawn()
	check(srv.SetNetworked(e, alice))
	game.tick()
	fmt.Println(game.worlds[alice].Len(), game.worlds[bob].Len())
	// Output: 1 0
}

// unit returns an entity that everyone sees, with values that have no mark yet.
func unit(world *ecs.World, srv *server.Server) ecs.Entity {
	e := world.Spawn()
	Health.Set(world, e, 100)
	Place.Add(world, e)
	check(srv.SetNetworked(e, nil))
	return e
}

func ExampleServer_SetReliable() {
	world, srv, game := setUp()
	e := unit(world, srv)
	check(srv.SetReliable(e, Health, alice))
	show(game, Health)
	check(srv.SetFilter(e, Health, filter.All))
	show(game, Health)
	srv.StopReliable(e, Health)
	show(game, Health)
	// Output:
	// alice: [100] bob: []
	// alice: [100] bob: [100]
	// alice: [] bob: []
}

func ExampleServer_SetUnreliable() {
	world, srv, game := setUp()
	e := unit(world, srv)
	check(srv.SetUnreliable(e, Place, nil))
	game.tick()

	Place.Set(world, e, [2]float32{3, 4})
	for p, buf := range srv.CollectUnreliable() {
		if p != bob { // whose datagram is lost
			check(game.clients[p].ApplyUnreliable(buf))
		}
	}
	show(game, Place)
	// Output: alice: [[3 4]] bob: [[0 0]]
}

func ExampleServer_SetOnce() {
	world, srv, game := setUp()
	e := unit(world, srv)
	check(srv.SetOnce(e, Health, nil))
	game.tick()
	Health.Set(world, e, 50)
	show(game, Health)
	srv.ForceChange(e, Health)
	show(game, Health)
	// Output:
	// alice: [100] bob: [100]
	// alice: [50] bob: [50]
}

func ExampleServer_SetAcked() {
	world, srv, game := setUp()
	e := unit(world, srv)
	check(srv.SetAcked(e, Place, alice))
	game.tick()

	Place.Set(world, e, [2]float32{3, 4})
	for tick := range 3 {
		for p, buf := range srv.CollectUnreliable() {
			fmt.Println("sent in tick", tick)
			check(game.clients[p].ApplyUnreliable(buf))
		}
		for buf := range game.clients[alice].CollectUpstream() {
			check(srv.ApplyUpstream(alice, buf))
		}
	}
	// Output: sent in tick 0
}

func ExampleServer_SetBudget() {
	world, srv, game := setUp()
	for range 500 {
		check(srv.SetUnreliable(unit(world, srv), Place, nil))
	}
	boss := unit(world, srv)
	check(srv.SetUnreliable(boss, Place, nil))
	game.tick()

	srv.SetBudget(alice, 1000)
	srv.SetPriority(boss, 4)
	check(srv.SetPriorityFor(boss, alice, 2))
	sent := map[filter.Player]int{}
	for p, buf := range srv.CollectUnreliable() {
		sent[p] += len(buf)
	}
	fmt.Println(sent[alice] <= 1000, sent[bob] <= 1000)
	// Output: true false
}

func ExampleServer_Filter() {
	world, srv, game := setUp()
	red, dead := srv.Filter(alice, bob), srv.Filter()
	check(srv.SetReliable(unit(world, srv), Health, red.Exclude(dead)))
	show(game, Health)
	dead.Add(bob)
	show(game, Health)
	// Output:
	// alice: [100] bob: [100]
	// alice: [100] bob: []
}

func ExampleServer_FilterPredicator() {
	_, srv, _ := setUp()
	admins := map[filter.Player]bool{bob: true}
	fmt.Println(srv.FilterPredicator(func(p filter.Player) bool { return admins[p] }).Members())
	// Output: [2]
}

func ExampleServer_SetGroup() {
	world, srv, game := setUp()
	check(srv.SetReliable(unit(world, srv), Health, filter.Group("medics")))
	check(srv.SetGroup("medics", bob))
	show(game, Health)
	// Output: alice: [] bob: [100]
}

func ExampleServer_AddPlayerAlias() {
	world, srv, game := setUp()
	avatar := unit(world, srv)
	check(srv.SetReliable(avatar, Health, filter.Alias(avatar)))
	check(srv.AddPlayerAlias(alice, avatar))
	show(game, Health)
	// Output: alice: [100] bob: []
}

func ExampleServer_SetOwner() {
	world, srv, game := setUp()
	e := unit(world, srv)
	Hand.Set(world, e, "ace") // the schema shows it to the owner alone
	check(srv.SetOwner(e, bob))
	show(game, Hand)
	// Output: alice: [] bob: [ace]
}

func ExampleServer_SetRelation() {
	world, srv, game := setUp()
	ship, turret := world.Spawn(), world.Spawn()
	pairs.ChildOf.Add(world, turret, ship)
	check(srv.SetNetworked(ship, alice))
	check(srv.SetNetworked(turret, filter.Parent))
	check(srv.SetRelation(turret, pairs.ChildOf, nil))
	game.tick()

	local, _ := game.clients[alice].GetClientEntity(srv.Ref(ship))
	fmt.Println(len(slices.Collect(pairs.ChildOf.Sources(game.worlds[alice], local))), game.worlds[bob].Len())
	// Output: 1 0
}

func ExampleServer_Resolve() {
	world, srv, _ := setUp()
	e := world.Spawn()
	check(srv.SetNetworked(e, alice))
	_, forAlice := srv.Resolve(alice, srv.Ref(e))
	_, forBob := srv.Resolve(bob, srv.Ref(e))
	fmt.Println(forAlice, forBob)
	// Output: true false
}

func ExampleServer_GetFull() {
	world, srv, _ := setUp()
	unit(world, srv)

	view := ecs.NewWorld()
	c, player := client.New(view, Schema, client.Config{}), srv.AddPlayer()
	check(srv.VerifyHandshake(c.GenerateHandshake()))
	full, err := srv.GetFull(player)
	check(err)
	check(c.ApplyFull(full))
	check(srv.MarkPlayerReady(player))
	fmt.Println(view.Len())
	// Output: 1
}

func ExampleServer_CollectUpdates() {
	world, srv, game := setUp()
	check(srv.SetReliable(unit(world, srv), Health, nil))
	for p, buf := range srv.CollectUpdates() {
		if p == bob { // whose connection has no room for it
			srv.PausePlayer(p)
			continue
		}
		check(game.clients[p].ApplyUpdates(buf))
	}
	show(game, Health)
	check(srv.MarkPlayerReady(bob))
	show(game, Health)
	// Output:
	// alice: [100] bob: []
	// alice: [100] bob: [100]
}

func ExampleReliable() {
	world, _, game := setUp()
	e := world.Spawn()
	Health.Set(world, e, 100)
	server.Networked.Set(world, e, nil)
	server.Reliable(Health).Set(world, e, bob)
	show(game, Health)
	// Output: alice: [] bob: [100]
}

func ExampleServer_SetPair() {
	world, srv, game := setUp()
	ship, spy := unit(world, srv), unit(world, srv)
	pairs.ChildOf.Add(world, spy, ship)
	check(srv.SetPair(spy, pairs.ChildOf.To(ship), alice)) // bob sees both, but not the pair
	game.tick()
	for _, p := range []filter.Player{alice, bob} {
		local, _ := game.clients[p].GetClientEntity(srv.Ref(spy))
		fmt.Println(game.worlds[p].Has(local, pairs.ChildOf))
	}
	// Output:
	// true
	// false
}

func ExampleServer_Reset() {
	world, srv, game := setUp()
	e := unit(world, srv)
	Hand.Set(world, e, "ace")
	check(srv.SetOwner(e, bob))
	srv.StopReliable(e, Hand)
	show(game, Hand)
	srv.Reset(e, Hand) // back to the schema's rule
	show(game, Hand)
	// Output:
	// alice: [] bob: []
	// alice: [] bob: [ace]
}

func ExampleServer_SetOwnerGroup() {
	world, srv, _ := setUp()
	mine := world.Spawn()
	check(srv.SetOwner(mine, alice))
	check(srv.SetNetworked(mine, filter.OwnerGroup))
	fmt.Println(srv.Sees(bob, mine))
	check(srv.SetOwnerGroup(alice, srv.Filter(alice, bob)))
	fmt.Println(srv.Sees(bob, mine))
	// Output:
	// false
	// true
}

func ExampleServer_SetGlobal() {
	world, srv, game := setUp()
	const baseID = 3
	base := unit(world, srv)
	check(srv.SetReliable(base, Health, nil))
	check(srv.SetGlobal(base, baseID))

	own := game.worlds[alice].Spawn()
	game.clients[alice].HandleGlobal(func(id int) (ecs.Entity, bool) { return own, id == baseID })
	game.tick()
	fmt.Println(Health.Get(game.worlds[alice], own))
	// Output: 100 true
}

func ExampleServer_SetSerdes() {
	_, srv, game := setUp()
	coarse := serdes.Quantized[[2]float32](0.5)
	check(srv.SetSerdes(Place, coarse))
	check(game.clients[alice].SetSerdes(Place, coarse))
	for _, p := range []filter.Player{alice, bob} {
		fmt.Println(srv.VerifyHandshake(game.clients[p].GenerateHandshake()) == nil)
	}
	// Output:
	// true
	// false
}

func ExampleServer_SetTick() {
	_, srv, game := setUp()
	srv.SetTick(40)
	game.tick()
	fmt.Println(game.clients[alice].Tick())
	// Output: 40
}
