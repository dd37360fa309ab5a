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

	rig *Rig
}

// Add returns a new player who is not ready.
func (r *Rig) Add() *Player {
	p := &Player{ID: r.AddPlayer(), World: ecs.NewWorld(), rig: r}
	p.Client = client.New(p.World, r.Schema, client.Config{OnError: r.report})
	r.players = append(r.players, p)
	return p
}

// Join returns a new player who is ready.
func (r *Rig) Join() *Player {
	r.tb.Helper()
	p := r.Add()
	r.Must(r.MarkPlayerReady(p.ID))
	return p
}

// Receive applies the buffers that are not nil. It spoils the copy that it gave the client, which
// must not have kept it.
func (p *Player) Receive(bufs ...[]byte) {
	p.rig.tb.Helper()
	for _, buf := range bufs {
		if buf != nil {
			lent := bytes.Clone(buf)
			p.rig.Must(p.Apply(lent))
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
	p.rig.tb.Helper()
	for buf := range p.CollectUpstream() {
		p.rig.Must(p.rig.ApplyUpstream(p.ID, buf))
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
	p.rig.tb.Helper()
	local, ok := p.GetClientEntity(globalid.Ref(e))
	require.True(p.rig.tb, ok, "player %d has no copy of %v", p.ID, e)
	return local
}

// Holds reports whether the client's copy of e, which it must have, has c.
func Holds[T any](p *Player, e ecs.Entity, c ecs.Component[T]) bool {
	p.rig.tb.Helper()
	return c.Has(p.World, p.Copy(e))
}

// Get returns the value of c on the client's copy of e, which must have one.
func Get[T any](p *Player, e ecs.Entity, c ecs.Component[T]) T {
	p.rig.tb.Helper()
	v, ok := c.Get(p.World, p.Copy(e))
	require.True(p.rig.tb, ok, "player %d has no %s on %v", p.ID, c.Name(), e)
	return v
}
