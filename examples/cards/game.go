package main

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// Both ends share the components and the schema.
var (
	Pile = ecs.NewComponent[string]("pile") // the name of the deck, the table or a hand
	Face = ecs.NewComponent[string]("face")

	Schema = schema.Must(
		schema.Share(Pile, schema.Once),
		schema.Share(Face, schema.Once),
		schema.Share(pairs.ChildOf, schema.Reliable),
	)
)

// game keeps every card as a child of a pile, seen by whoever sees the pile. Moving a card is then
// all it takes to reveal or hide it.
type game struct {
	world       *ecs.World
	srv         *server.Server
	rng         *rand.Rand
	deck, table ecs.Entity
}

func newGame(rng *rand.Rand) (*game, error) {
	world := ecs.NewWorld()
	g := &game{world: world, srv: server.New(world, Schema, server.Config{}), rng: rng}
	g.deck = g.pile("deck") // it is never networked
	g.table = g.pile("table")
	var faces []string
	for _, suit := range "♠♥♦♣" {
		for _, rank := range "JQKA" {
			faces = append(faces, string(rank)+string(suit))
		}
	}
	return g, errors.Join(g.srv.SetNetworked(g.table, filter.All), g.fillDeck(faces))
}

func (g *game) pile(name string) ecs.Entity {
	e := g.world.Spawn()
	Pile.Set(g.world, e, name)
	return e
}

// newHand returns a pile that only p sees.
func (g *game) newHand(name string, p filter.Player) (ecs.Entity, error) {
	hand := g.pile(name)
	return hand, errors.Join(g.srv.SetOwner(hand, p), g.srv.SetNetworked(hand, filter.Owner))
}

// fillDeck spawns the cards after shuffling them: Refs follow spawn order, and so say nothing of
// the faces.
func (g *game) fillDeck(faces []string) error {
	g.rng.Shuffle(len(faces), func(i, j int) { faces[i], faces[j] = faces[j], faces[i] })
	for _, face := range faces {
		card := g.world.Spawn()
		Face.Set(g.world, card, face)
		pairs.ChildOf.Add(g.world, card, g.deck)
		if err := g.srv.SetNetworked(card, filter.Parent); err != nil {
			return err
		}
	}
	return nil
}

// move takes up to n cards from one pile to another.
func (g *game) move(n int, from, to ecs.Entity) {
	cards := slices.Collect(pairs.ChildOf.Sources(g.world, from))
	for _, card := range cards[:min(n, len(cards))] {
		pairs.ChildOf.Add(g.world, card, to)
	}
}

// reshuffle puts the table's cards back in the deck. A Ref stays with its entity, so the cards are
// spawned anew, or a player could follow one through the shuffle.
func (g *game) reshuffle() error {
	var faces []string
	for _, pile := range []ecs.Entity{g.table, g.deck} {
		for card := range pairs.ChildOf.Sources(g.world, pile) {
			face, _ := Face.Get(g.world, card)
			faces = append(faces, face)
			g.world.Delete(card)
		}
	}
	return g.fillDeck(faces)
}
