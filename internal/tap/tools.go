package tap

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/hooks"
)

// Tools is the part of a Game that packages schemaless, replay and inspect use. It is zero in other games.
type Tools struct {
	// Tool makes a client join with no handshake.
	Tool Tool
	// Relay makes a server send a recording in place of its world.
	Relay Relay
	// OnBuffer hears of each frame and datagram that a server makes for a player, and OnCollected
	// that the stream's collect is over.
	OnBuffer    hooks.List[func(p filter.Player, buf []byte)]
	OnCollected hooks.List[func()]
}

// Tool is a client that takes its schema from the server.
type Tool interface {
	// Learn returns the *client.Client for a server's handshake. That package imports this one.
	Learn(handshake []byte) (any, error)
	Applied(buf []byte)
}

// Relay is a source of frames that is not the Net's world.
type Relay interface {
	Handshake() handshake.Info
	// Collect takes the place of the stream's collect.
	Collect(send func(p filter.Player, frame []byte))
}
