package client_test

import (
	"fmt"
	"slices"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
)

func ExampleOnReplaced() {
	bag := ecs.NewComponent[[]string]("bag")
	cl := client.New(ecs.NewWorld(), schema.Must(schema.Share(bag, schema.Reliable, schema.Diff)), client.Config{})
	client.OnReplaced(cl, bag, func(_ ecs.Entity, old, items []string) {
		for _, item := range items {
			if !slices.Contains(old, item) {
				fmt.Println("picked up", item)
			}
		}
	})
}
