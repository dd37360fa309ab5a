// Coins is a small game. This version is for one player.
package main

import (
	"context"
	"log"

	"github.com/facet/facet"
)

func main() {
	game, err := facet.New(Schema, facet.Config{})
	check(err)
	setup(game)

	restore := readKeys(game)
	err = game.Run(context.Background())
	restore()
	check(err)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
