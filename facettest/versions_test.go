package facettest_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/facettest"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
)

func TestAClientOfAnotherReleaseConvergesOnWhatBothHave(t *testing.T) {
	type (
		oldPurse struct{ Coins, Pin int16 }
		newPurse struct{ Pin, Gems, Coins int64 }
	)
	older, newer := ecs.NewComponent[oldPurse]("purse"), ecs.NewComponent[newPurse]("purse")
	added := ecs.NewTag("added")
	hidden := schema.Field("Pin", schema.To(filter.Owner))
	first := facettest.Release{Version: 1, Schema: schema.Must(schema.Share(older, schema.Reliable, hidden))}
	synctest.Test(t, func(t *testing.T) {
		second := schema.Must(schema.Share(newer, schema.Reliable, hidden), schema.Share(added, schema.Reliable))
		game := facettest.New(t, second, facet.Config{Version: 2, OldestVersion: 1})
		ann, bob := game.JoinFrom(first, "ann"), game.JoinFrom(first, "bob")
		world := game.Server.World()
		e := world.Spawn()
		added.Add(world, e)
		require.NoError(t, game.Server.Server().SetNetworked(e, filter.All))
		require.NoError(t, game.Server.Server().SetOwner(e, ann.Me().ID))
		for coins := range int16(2) { // only a wrong value keeps the second Converge playing
			newer.Set(world, e, newPurse{Pin: 1234, Gems: 5, Coins: int64(coins)})
			game.Converge()
			own, _ := older.Get(ann.View(), ann.Copy(e))
			others, _ := older.Get(bob.View(), bob.Copy(e))
			require.Equal(t, []oldPurse{{coins, 1234}, {coins, 0}}, []oldPurse{own, others})
		}
		facettest.NeverSawValue(bob, older, func(p oldPurse) bool { return p.Pin != 0 })

		_, err := game.TryJoinFrom(facettest.Release{Schema: second}, facet.Join{})
		require.ErrorIs(t, err, facet.Mismatch)
	})
}
