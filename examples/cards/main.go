// Cards deals a card game with no network: private hands, a deck that nobody sees, and a spectator
// who joins late. After each move it prints what every client holds, and fails if that is wrong.
package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
)

// viewer is a player's client. Buffers reach it by a call, where a game would use a transport.
type viewer struct {
	name   string
	player filter.Player
	world  *ecs.World
	client *client.Client
}

// room is a game and those who watch it.
type room struct {
	*game
	viewers []viewer
}

func main() {
	// A fixed seed repeats the game. For real stakes, use rand.NewChaCha8 with a secret seed.
	if err := play(rand.New(rand.NewPCG(1, 2))); err != nil {
		log.Fatal(err)
	}
}

func play(rng *rand.Rand) error {
	g, err := newGame(rng)
	if err != nil {
		return err
	}
	r := &room{game: g}
	var alice, bob ecs.Entity
	for _, turn := range []struct {
		title string
		do    func() error
	}{
		{"Alice sits down", func() (err error) { alice, err = r.sit("Alice"); return err }},
		{"Bob sits down", func() (err error) { bob, err = r.sit("Bob"); return err }},
		{"Each is dealt three", func() error { g.move(3, g.deck, alice); g.move(3, g.deck, bob); return nil }},
		{"Each plays one", func() error { g.move(1, alice, g.table); g.move(1, bob, g.table); return nil }},
		{"Carol comes to watch", func() error { _, err := r.join("Carol"); return err }},
		{"Alice passes Bob a card", func() error { g.move(1, alice, bob); return nil }},
		{"The table is shuffled into the deck", g.reshuffle},
		{"Two are turned up", func() error { g.move(2, g.deck, g.table); return nil }},
	} {
		fmt.Println(turn.title)
		if err := errors.Join(turn.do(), r.replicate(), r.check()); err != nil {
			return err
		}
	}
	return nil
}

// join adds a viewer, whose first update is all that it may see.
func (r *room) join(name string) (filter.Player, error) {
	p := r.srv.AddPlayer()
	world := ecs.NewWorld()
	r.viewers = append(r.viewers, viewer{name, p, world, client.New(world, Schema, client.Config{})})
	return p, r.srv.MarkPlayerReady(p)
}

// sit adds a viewer with a hand.
func (r *room) sit(name string) (hand ecs.Entity, err error) {
	p, err := r.join(name)
	if err != nil {
		return 0, err
	}
	return r.newHand(name, p)
}

func (r *room) replicate() error {
	for p, buf := range r.srv.CollectUpdates() {
		to := slices.IndexFunc(r.viewers, func(v viewer) bool { return v.player == p })
		if err := r.viewers[to].client.Apply(buf); err != nil {
			return err
		}
	}
	return nil
}

// check makes sure that each client holds the table, its own hand, and no other entity.
func (r *room) check() error {
	for _, v := range r.viewers {
		want, entities := describe(r.world, v.name, "table")
		got, _ := describe(v.world, v.name, "table")
		if got != want || v.world.Len() != entities {
			return fmt.Errorf("%s should hold %s in %d entities, but holds %s in %d", v.name, want, entities, got, v.world.Len())
		}
		fmt.Printf("  %-5s sees %s\n", v.name, got)
	}
	return nil
}

// describe lists the cards in the named piles, and counts both.
func describe(world *ecs.World, names ...string) (text string, entities int) {
	var piles []string
	for pile, name := range Pile.All(world) {
		if slices.Contains(names, name) {
			var faces []string
			for card := range pairs.ChildOf.Sources(world, pile) {
				face, _ := Face.Get(world, card)
				faces = append(faces, face)
			}
			slices.Sort(faces)
			piles = append(piles, fmt.Sprint(name, faces))
			entities = entities + 1 + len(faces)
		}
	}
	slices.Sort(piles)
	return strings.Join(piles, " "), entities
}
