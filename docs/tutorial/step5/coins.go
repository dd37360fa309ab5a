package main

import (
	"fmt"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
)

// collectCoins gives each coin to a walker that stands on it.
func collectCoins(world *ecs.World) {
	for walker, at := range ecs.Query(world, Position, ecs.With(Walker.Tag())) {
		for coin, place := range ecs.Query(world, Position, ecs.With(Coin.Tag())) {
			if at.cell() == place {
				world.Delete(coin)
				*Score.Mut(world, walker)++
			}
		}
	}
}

// refillCoins lays out new coins if none is left.
func refillCoins(game *facet.Net) {
	for range Coin.Tag().All(game.World()) {
		return // there is still a coin
	}
	for _, place := range []Vec{{5, 0}, {11, 0}, {0, 2}, {8, 3}} {
		coin := Coin.Spawn(game, nil) // nil: no player owns it
		Position.Set(game.World(), coin, place)
	}
}

func drawCoins(view *ecs.World, field picture) {
	for _, place := range ecs.Query(view, Position, ecs.With(Coin.Tag())) {
		field.put(place, '$')
	}
}

// listScores has a line for each player, with its score if this client knows it.
func listScores(game *facet.Net) (lines string) {
	for _, member := range game.Roster() {
		known := "hidden"
		for walker, score := range Score.All(game.View()) {
			if game.Owner(game.View(), walker) == member.ID {
				known = fmt.Sprint(score)
			}
		}
		// A player can choose any name. With %q, no name can control the terminal.
		lines += fmt.Sprintf("%q: %s\n", member.Name, known)
	}
	return lines
}
