package main

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/facettest"
	"github.com/facet/facet/transport"
)

// laggyMatch starts the game with two clients that have no terminal, and 300 ms of lag each way.
func laggyMatch(t *testing.T) (game *facettest.Game, ann, bob *facettest.Client) {
	game = facettest.New(t, Schema, facet.Config{})
	setup(game.Server)
	require.NoError(t, game.Server.Simulate(transport.Conditions{Latency: 300 * time.Millisecond}))
	headless := func(client *facet.Net) { setupMovement(client) }
	ann = game.Join("Ann", headless)
	bob = game.Join("Bob", headless)
	game.Advance(5 * time.Second)
	return game, ann, bob
}

func TestAWalkerMovesBeforeTheServerHasHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game, ann, _ := laggyMatch(t)
		walker := ann.Player().Data.(ecs.Entity)
		steer(ann.Net, Direction{X: 1})
		game.Advance(200 * time.Millisecond)

		predicted, _ := Position.Get(ann.View(), ann.Copy(walker))
		actual, _ := Position.Get(game.Server.World(), walker)
		require.Greater(t, predicted.X, 1.0)
		require.Zero(t, actual.X)
	})
}

func TestAScoreNeverReachesAnotherPlayer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game, ann, bob := laggyMatch(t)
		walker := ann.Player().Data.(ecs.Entity)
		steer(ann.Net, Direction{X: 1})
		game.Advance(3 * time.Second)
		game.Converge()

		score, _ := Score.Get(ann.View(), ann.Copy(walker))
		require.EqualValues(t, 2, score)
		require.NotZero(t, bob.Copy(walker))
		bob.NeverSaw(walker, Score)
	})
}
