package guide_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/facettest"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
)

func Example_renames() {
	type Purse struct{ Gold int64 }
	type Chat struct{ Words string }
	purse := ecs.NewComponent[Purse]("purse")
	hero := facet.NewKind("hero", purse).Formerly("player")
	chat := facet.NewMessage[Chat]("chat", facet.BothWays, facet.Formerly("say"), facet.FieldFormerly("Words", "Text"))
	steer := predict.NewInput[int8]("steer", predict.Formerly("turn"))
	rules := schema.Must(
		schema.Share(purse, schema.Formerly("wallet"), schema.Field("Gold", schema.Formerly("Coins"))),
		hero.Entry(), chat.Entry(), steer.Entry(),
	)

	game, err := facet.New(rules, facet.Config{Version: 7, OldestVersion: 5})
	if err != nil {
		panic(err)
	}
	defer game.Close()
	fmt.Println(game.Update(0), game.Players()[0].Version())
	// Output: <nil> 7
}

func TestLastReleaseStillPlays(t *testing.T) {
	lastSchema := schema.Must(schema.Share(Position))
	nextSchema := schema.Must(schema.Share(Position), schema.Share(ecs.NewTag("burning")))
	synctest.Test(t, func(t *testing.T) {
		game := facettest.New(t, nextSchema, facet.Config{Version: 7})
		old := game.JoinFrom(facettest.Release{Schema: lastSchema, Version: 6}, "ann")
		game.Converge()
		if version := old.Player().Version(); version != 6 {
			t.Errorf("the player has version %d", version)
		}
	})
}
