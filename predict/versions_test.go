package predict_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/facettest"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/serdes"
	"github.com/facet/facet/transport"
)

// cartRelease is one release of a game in which a cart is pushed along. Each has its own codec for the cart, and
// its own name and type for the input.
type cartRelease struct {
	facettest.Release
	drive func(n *facet.Net) error
	push  func(n *facet.Net) error
}

type cartPlace struct{ X float32 }

var (
	cartAt   = ecs.NewComponent[cartPlace]("cart at")
	cartKind = facet.NewKind("cart", cartAt)
	cartHorn = predict.NewInput[int32]("a horn") // only the second release has it
)

func newCartRelease[I int8 | float64](version uint32, push predict.Input[I], entries ...schema.Entry) cartRelease {
	return cartRelease{
		Release: facettest.Release{Version: version, Schema: schema.Must(append(entries, cartKind.Entry(), push.Entry())...)},
		drive: func(n *facet.Net) error {
			rig := predict.Rig{For: cartKind.Tag(), State: []ecs.ID{cartAt}, DeadBand: -1}
			return push.Drive(n, rig, func(s predict.Step[I]) { cartAt.Mut(s.World, s.Entity).X += 0.13 * float32(s.Input) })
		},
		push: func(n *facet.Net) error { return push.Set(n, 2) },
	}
}

func TestAClientOfAnotherSchemaPredictsJustWhatTheServerDoes(t *testing.T) {
	first := newCartRelease(1, predict.NewInput[int8]("push"), schema.Share(cartAt, schema.Acked))
	second := newCartRelease(2, predict.NewInput[float64]("shove", predict.Formerly("push")), cartHorn.Entry(),
		schema.Share(cartAt, schema.Acked, schema.Serdes(serdes.Quantized[cartPlace](0.1))))
	for _, pair := range [][2]cartRelease{{first, second}, {second, first}} {
		synctest.Test(t, func(t *testing.T) {
			server, client := pair[0], pair[1]
			game := facettest.New(t, server.Schema, facet.Config{Version: server.Version})
			require.NoError(t, game.Server.Simulate(transport.Conditions{Latency: 40 * time.Millisecond}))
			require.NoError(t, server.drive(game.Server))
			ann := game.JoinFrom(client.Release, "ann", func(n *facet.Net) {
				require.NoError(t, client.drive(n))
				require.NoError(t, client.push(n), "before it knows the server's codec")
				if client.Version == 2 {
					require.NoError(t, cartHorn.Set(n, 9))
				}
			})
			cart := cartKind.Spawn(game.Server, ann.Player())
			game.Advance(2 * time.Second)
			settled := ann.Stats().Corrections
			game.Advance(3 * time.Second)

			served, _ := cartAt.Get(game.Server.World(), cart)
			predicted, _ := cartAt.Get(ann.View(), ann.Copy(cart))
			require.Greater(t, served.X, float32(50))
			require.Greater(t, predicted.X, served.X)
			require.Equal(t, settled, ann.Stats().Corrections)
			require.Zero(t, game.Server.Stats().Refused.Inputs)
			if server.Version == 2 {
				horn, arrived := cartHorn.Get(game.Server, ann.Me().ID)
				require.True(t, arrived)
				require.Zero(t, horn)
			}
		})
	}
}
