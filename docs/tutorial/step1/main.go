// Coins is a small game. This version draws a world once.
package main

import (
	"fmt"

	"github.com/facet/facet/ecs"
)

var (
	Position = ecs.NewComponent[Vec]("position")
	Coin     = ecs.NewTag("coin")
)

func main() {
	world := ecs.NewWorld()

	walker := world.Spawn()
	Position.Set(world, walker, Vec{X: 2, Y: 1})

	coin := world.Spawn()
	Position.Set(world, coin, Vec{X: 9, Y: 2})
	Coin.Add(world, coin)

	field := newPicture()
	for e, at := range Position.All(world) {
		if Coin.Has(world, e) {
			field.put(at, '$')
		} else {
			field.put(at, '@')
		}
	}
	fmt.Print(string(field))
}
