// Page is the smallest browser client, and prints to the console. docs/guide/browsers.md says how to
// build and load it.
package main

import (
	"context"
	"log"

	"github.com/facet/facet"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/webdial"
)

func main() {
	game, err := facet.New(schema.Must(), facet.Config{}) // give it the server's schema
	if err != nil {
		log.Fatal(err)
	}
	game.OnConnect(func() { log.Println("joined as", game.Role()) })
	game.OnDisconnect(func(why error) { log.Println("left:", why) })

	dial := webdial.Dialer(webdial.Config{OnFallback: func(why error) { log.Println(why) }})
	if err := game.BeginConnect(dial, facet.Join{Addr: "/play"}); err != nil {
		log.Fatal(err)
	}
	if err := game.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
