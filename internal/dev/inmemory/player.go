package inmemory

import (
	"bytes"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
)

// Player is one client and its world. The methods that it adds take the server's entities.
type Player struct {
	*client.Client
	ID    filter.Player
	World *ecs.World

	// What the last collect had for this player.
	Frame     []byte
	Datagrams [][]byte

	game *Game
}

// Add returns a new player who is not ready.
func (g *Game) Add() *Player {
	p := &Player{ID: g.AddPlayer(), World: ecs.NewWorld(), game: g}
	p.Client = client.New(p.World, g.Schema, client.Config{OnError: g.report})
	g.players = append(g.players, p)
	return p
}

// Join returns a new player who is ready.
func (g *Game) Join() *Player {
	g.tb.Helper()
	p := g.Add()
	g.Must(g.MarkPlayerReady(p.ID))
	return p
}

// Receive applies the buffers that are not nil. It spoils the copy that it gave the client, which
// must not have kept it.
func (p *Player) Receive(bufs ...[]byte) {
	p.game.tb.Helper()
	for _, buf := range bufs {
		if buf != nil {
			lent := bytes.Clone(buf)
			p.game.Must(p.Apply(lent))
			clear(lent)
		}
	}
}

// Upstream returns copies of what the client has for the server.
func (p *Player) Upstream() (bufs [][]byte) {
	for buf := range p.CollectUpstream() {
		bufs = append(bufs, bytes.Clone(buf))
	}
	return bufs
}

// Acknowledge hands the server what the client has for it.
func (p *Player) Acknowledge() {
	p.game.tb.Helper()
	for buf := range p.CollectUpstream() {
		p.game.Must(p.game.ApplyUpstream(p.ID, buf))
	}
}

// Bytes returns all that the last collect had for this player.
func (p *Player) Bytes() []byte { return slices.Concat(p.Frame, slices.Concat(p.Datagrams...)) }

// Has reports whether the client has a copy of e, which may be dead on the server.
func (p *Player) Has(e ecs.Entity) bool {
	_, ok := p.GetClientEntity(globalid.Ref(e))
	return ok
}

// Copy returns the client's entity for e, which it must have.
func (p *Player) Copy(e ecs.Entity) ecs.Entity {
	p.game.tb.Helper()
	local, ok := p.GetClientEntity(globalid.Ref(e))
	require.True(p.game.tb, ok, "player %d has no copy of %v", p.ID, e)
	return local
}

// Holds reports whether the client's copy of e, which it must have, has c.
func Holds[T any](p *Player, e ecs.Entity, c ecs.Component[T]) bool {
	p.game.tb.Helper()
	return c.Has(p.World, p.Copy(e))
}

// Get returns the value of c on the client's copy of e, which must have one.
func Get[T any](p *Player, e ecs.Entity, c ecs.Component[T]) T {
	p.game.tb.Helper()
	v, ok := c.Get(p.World, p.Copy(e))
	require.True(p.game.tb, ok, "player %d has no %s on %v", p.ID, c.Name(), e)
	return v
}
