package access

import (
	"github.com/facet/facet/filter"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/core/hooks"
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

	byPlayer     map[filter.Player]*hooks.List[func(buf []byte)]
	stopByPlayer func()
}

// OnBufferTo is OnBuffer for one player's buffers. However many there are, they cost the others one look-up.
func (t *Tools) OnBufferTo(p filter.Player, fn func(buf []byte)) (cancel func()) {
	if t.byPlayer == nil {
		t.byPlayer = map[filter.Player]*hooks.List[func([]byte)]{}
		t.stopByPlayer = t.OnBuffer.Add(t.tellByPlayer)
	}
	if t.byPlayer[p] == nil {
		t.byPlayer[p] = new(hooks.List[func([]byte)])
	}
	list := t.byPlayer[p]
	remove := list.Add(fn)
	return func() {
		remove()
		if !list.Empty() || t.byPlayer[p] != list {
			return
		}
		delete(t.byPlayer, p)
		if len(t.byPlayer) == 0 {
			t.byPlayer = nil
			t.stopByPlayer()
		}
	}
}

func (t *Tools) tellByPlayer(p filter.Player, buf []byte) {
	if list := t.byPlayer[p]; list != nil {
		for fn := range list.All() {
			fn(buf)
		}
	}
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
