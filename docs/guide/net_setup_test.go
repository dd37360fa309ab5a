package guide_test

import (
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

var (
	Tank   = facet.NewKind("tank", Position, Health)
	Chat   = facet.NewMessage[string]("chat", facet.BothWays, facet.Rate(2, 5), facet.MaxSize(512))
	Attack = facet.NewMessage[globalid.Ref]("attack", facet.ToServer)
	Buy    = facet.NewRequest[string, uint32]("buy", facet.ToServer)
	Aim    = ecs.NewComponent[float32]("aim")

	Game = schema.Must(
		schema.Share(Position, schema.Acked), schema.Share(Health, schema.Reliable),
		schema.Share(Aim, schema.Reliable, schema.OwnerWritable),
		Tank.Entry(), Chat.Entry(), Attack.Entry(), Buy.Entry(),
	)
)

// offline returns a game whose player has joined, and a function that plays for a moment.
func offline(setup func(game *facet.Net)) (game *facet.Net, play func()) {
	game, err := facet.New(Game, facet.Config{Name: "alice"})
	check(err)
	setup(game)
	play = func() {
		for range 4 {
			check(game.Update(50 * time.Millisecond))
		}
	}
	play()
	return game, play
}

// inProcess returns a listener with no socket, and the function that dials it.
func inProcess() (transport.Listener, transport.Dialer) {
	ln := transport.NewLoopback(transport.Limits{})
	return ln, ln.Dial
}
