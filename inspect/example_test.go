package inspect_test

import (
	"context"
	"log"

	"github.com/facet/facet"
	"github.com/facet/facet/inspect"
)

func Example() {
	game, err := facet.New(nil, facet.Config{})
	if err != nil {
		log.Fatal(err)
	}

	page, err := inspect.New(game, inspect.Config{}).Listen("") // or NewRooms
	if err != nil {
		log.Fatal(err)
	}
	defer page.Close()
	log.Println("inspector at", page.URL())

	log.Println(game.Run(context.Background()))
}
