package filter_test

import (
	"fmt"
	"log"

	"github.com/facet/facet/filter"
)

func ExampleSource() {
	g := filter.NewGraph() // in a game, the server is the graph: see Server.Filter
	alice, bob := g.AddPlayer(), g.AddPlayer()
	red, dead := g.Filter(alice, bob), g.Filter()
	living := red.Exclude(dead)
	fmt.Println(living.Members())
	dead.Add(alice)
	fmt.Println(living.Members())
	// Output:
	// [1 2]
	// [2]
}

func ExampleGroup() {
	g := filter.NewGraph()
	alice := g.AddPlayer()
	staff := g.Node(filter.AnyOf(filter.Group("admins"), filter.Alias("host")))
	fmt.Println(staff.Contains(alice))
	if err := g.SetGroup("admins", alice); err != nil {
		log.Fatal(err)
	}
	fmt.Println(staff.Contains(alice))
	// Output:
	// false
	// true
}

func ExampleNot() {
	g := filter.NewGraph()
	g.AddPlayer()
	var banned *filter.Source // never made
	allowed := g.Node(filter.Not(banned))
	fmt.Println(allowed.Members(), allowed.Err())
	// Output: [] bad filter: a nil or zero Node or Source
}

func ExampleAlias() {
	g := filter.NewGraph()
	host := g.Node(filter.Alias("host")) // before anyone has joined
	ann := g.AddPlayer()
	fmt.Println(g.AddPlayerAlias(ann, "host"), host.Members())
	// Output: <nil> [1]
}
