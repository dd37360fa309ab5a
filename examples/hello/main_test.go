package main

import (
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/facettest"
)

func Example() {
	main()
	// Output: "Ann" won. I have 60 gold.
}

func TestAPlayerIsToldWhyItWasDisconnected(t *testing.T) {
	var printed strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&printed)
	synctest.Test(t, func(t *testing.T) {
		game := facettest.New(t, Schema, facet.Config{})
		setup(game.Server)
		game.Join("bob", setup).Player().Kick("no digging")
		game.Advance(time.Second)
	})
	require.Contains(t, printed.String(), `disconnected: kicked: "no digging"`)
}
