package client_test

import (
	"errors"
	"fmt"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

var (
	Health  = ecs.NewComponent[uint16]("health")
	Heading = ecs.NewComponent[float32]("heading")
	Owes    = pairs.NewRelation[uint16]("owes")
	Schema  = schema.Must(
		schema.Share(Health, schema.Reliable),
		schema.Share(Heading, schema.Acked),
		schema.Share(Owes, schema.Reliable),
	)
)

// check stands for the game's own handling of errors.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// remote is a server with one player, and a hero that is about to be sent.
type remote struct {
	*server.Server
	world  *ecs.World
	player filter.Player
	hero   ecs.Entity
}

func connect() (*ecs.World, *client.Client, *remote) {
	srv := &remote{world: ecs.NewWorld()}
	srv.Server = server.New(srv.world, Schema, server.Config{})
	srv.player, srv.hero = srv.AddPlayer(), srv.world.Spawn()
	Health.Set(srv.world, srv.hero, 100)
	Heading.Add(srv.world, srv.hero)
	check(errors.Join(srv.MarkPlayerReady(srv.player), srv.SetNetworked(srv.hero, nil)))
	world := ecs.NewWorld()
	return world, client.New(world, Schema, client.Config{}), srv
}

func (srv *remote) update(c *client.Client) {
	for _, buf := range srv.CollectUpdates() {
		check(c.ApplyUpdates(buf))
	}
}

func Example() {
	_, _, srv := connect()
	srv.SetTick(42)

	world := ecs.NewWorld()
	c := client.New(world, Schema, client.Config{})
	defer c.Close()
	check(c.VerifyHandshake(srv.GenerateHandshake()))
	for _, buf := range srv.CollectUpdates() {
		check(c.Apply(buf))
	}
	for _, health := range Health.All(world) {
		fmt.Println("tick", c.Tick(), "health", health)
	}
	// Output: tick 42 health 100
}

func ExampleClient_ApplyFull() {
	world, c, srv := connect()
	full, err := srv.GetFull(srv.player)
	check(err)
	fmt.Println(errors.Is(c.ApplyFull(full[:len(full)-1]), client.ErrBadBuffer), world.Len())
	fmt.Println(c.ApplyFull(full), world.Len())
	// Output:
	// true 0
	// <nil> 1
}

func ExampleClient_CollectUpstream() {
	_, c, srv := connect()
	srv.update(c)
	Heading.Set(srv.world, srv.hero, 90)
	for _, buf := range srv.CollectUnreliable() {
		check(c.ApplyUnreliable(buf))
	}
	for buf, needsStream := range c.CollectUpstream() {
		fmt.Println(needsStream, srv.ApplyUpstream(srv.player, buf))
	}
	// Output: false <nil>
}

func ExampleClient_OnAdded() {
	world, c, srv := connect()
	c.OnAdded(func(e ecs.Entity) { fmt.Println(Health.Get(world, e)) })
	srv.update(c)
	// Output: 100 true
}

func ExampleOnChanged() {
	_, c, srv := connect()
	cancel := client.OnChanged(c, Health, func(_ ecs.Entity, v uint16) { fmt.Println("health", v) })
	defer cancel()
	srv.update(c)
	Health.Set(srv.world, srv.hero, 80)
	srv.update(c)
	// Output:
	// health 100
	// health 80
}

func ExampleOverrideChanged() {
	world, c, srv := connect()
	client.OverrideChanged(c, Health, func(e ecs.Entity, v uint16) { Health.Set(world, e, min(v, 99)) })
	srv.update(c)
	hero, _ := c.GetClientEntity(srv.Ref(srv.hero))
	fmt.Println(Health.Get(world, hero))
	// Output: 99 true
}

func ExampleClient_OnRemoved() {
	world, c, srv := connect()
	c.OnRemoved(Health, func(e ecs.Entity) { fmt.Println(Health.Get(world, e)) })
	srv.update(c)
	Health.Remove(srv.world, srv.hero)
	srv.update(c)
	// Output: 100 true
}

func ExampleOnPairChanged() {
	_, c, srv := connect()
	client.OnPairChanged(c, Owes, func(_, _ ecs.Entity, v uint16) { fmt.Println("owes", v) })
	c.OnPairRemoved(Owes, func(_, _ ecs.Entity) { fmt.Println("settled") })
	bank := srv.world.Spawn()
	check(srv.SetNetworked(bank, nil))
	Owes.Set(srv.world, srv.hero, bank, 30)
	srv.update(c)
	srv.world.Delete(bank)
	srv.update(c)
	// Output:
	// owes 30
	// settled
}

func ExampleClient_OnGone() {
	_, c, srv := connect()
	c.OnGone(func(_ ecs.Entity, destroyed bool) { fmt.Println("destroyed:", destroyed) })
	srv.update(c)
	srv.StopNetworked(srv.hero)
	srv.update(c)
	// Output: destroyed: false
}

func ExampleClient_OverrideDeleted() {
	world, c, srv := connect()
	c.OnAdded(func(e ecs.Entity) {
		c.OverrideDeleted(e, func(ecs.Entity) { fmt.Println("fade it out, then delete it") })
	})
	srv.update(c)
	srv.world.Delete(srv.hero)
	srv.update(c)
	fmt.Println(world.Len())
	// Output:
	// fade it out, then delete it
	// 1
}

func ExampleClient_OnOwnerChanged() {
	_, c, srv := connect()
	c.OnOwnerChanged(func(e ecs.Entity, owns bool) { fmt.Println(owns, c.Owns(e)) })
	check(srv.SetOwner(srv.hero, srv.player))
	srv.update(c)
	// Output: true true
}

func ExampleClient_AfterReplication() {
	_, c, srv := connect()
	c.OnAdded(func(ecs.Entity) { c.AfterReplication(func() { fmt.Println("every hook has run") }) })
	client.OnChanged(c, Health, func(ecs.Entity, uint16) { fmt.Println("changed") })
	srv.update(c)
	// Output:
	// changed
	// every hook has run
}

func ExampleClient_RegisterEntity() {
	world, c, srv := connect()
	predicted := world.Spawn()
	check(c.RegisterEntity(predicted, srv.Ref(srv.hero)))
	srv.update(c)
	fmt.Println(Health.Get(world, predicted))
	// Output: 100 true
}

func ExampleClient_HandleGlobal() {
	const heroID = 7
	world, c, srv := connect()
	check(srv.SetGlobal(srv.hero, heroID))

	globals := map[int]ecs.Entity{heroID: world.Spawn()}
	c.HandleGlobal(func(id int) (ecs.Entity, bool) { return globals[id], true })
	srv.update(c)
	fmt.Println(Health.Get(world, globals[heroID]))
	// Output: 100 true
}

func ExampleClient_Reset() {
	world, c, srv := connect()
	srv.update(c)
	c.Reset()
	fmt.Println(world.Len())
	// Output: 0
}
