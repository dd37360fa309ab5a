// Package inmemory is a server with clients in memory, for tests. It uses the public API alone.
package inmemory

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/server"
)

// Game is a server, its world and its players. A fault that reaches an OnError fails the test,
// unless Faults takes it.
type Game struct {
	*server.Server
	World  *ecs.World
	Schema *schema.Schema

	tb      testing.TB
	players []*Player // by id, from 1
	faults  []error
}

// New returns a game that shares entries. Its server audits, so a buffer that is kept is spoiled.
func New(tb testing.TB, entries ...schema.Entry) *Game {
	tb.Helper()
	return Configured(tb, server.Config{Audit: true}, entries...)
}

// Configured is New with the server's settings, all but OnError.
func Configured(tb testing.TB, cfg server.Config, entries ...schema.Entry) *Game {
	tb.Helper()
	s, err := schema.New(entries...)
	require.NoError(tb, err)
	g := &Game{World: ecs.NewWorld(), Schema: s, tb: tb}
	cfg.OnError = g.report
	g.Server = server.New(g.World, s, cfg)
	tb.Cleanup(func() { require.Empty(tb, g.faults, "unexpected faults") })
	return g
}

func (g *Game) report(err error) { g.faults = append(g.faults, err) }

// Faults returns what reached an OnError since the last call.
func (g *Game) Faults() []error {
	faults := g.faults
	g.faults = nil
	return faults
}

// Reported requires that exactly one fault has come since the last call, and that it wraps target.
func (g *Game) Reported(target error) error {
	g.tb.Helper()
	faults := g.Faults()
	require.Len(g.tb, faults, 1)
	require.ErrorIs(g.tb, faults[0], target)
	return faults[0]
}

// Must requires that a call succeeded.
func (g *Game) Must(err error) {
	g.tb.Helper()
	require.NoError(g.tb, err)
}

// Spawn returns a new entity that is networked with f.
func (g *Game) Spawn(f filter.Input) ecs.Entity {
	g.tb.Helper()
	e := g.World.Spawn()
	g.Must(g.SetNetworked(e, f))
	return e
}

// Player returns the player with this id.
func (g *Game) Player(id filter.Player) *Player { return g.players[id-1] }

// Collect runs both collects and leaves copies of the buffers in each player's Frame and
// Datagrams. The test decides which arrive, and when.
func (g *Game) Collect() {
	g.tb.Helper()
	for _, p := range g.players {
		p.Frame = nil
		p.Datagrams = nil
	}
	for id, buf := range g.CollectUpdates() {
		require.Nil(g.tb, g.Player(id).Frame, "two frames for one player")
		g.Player(id).Frame = bytes.Clone(buf)
	}
	for id, buf := range g.CollectUnreliable() {
		p := g.Player(id)
		p.Datagrams = append(p.Datagrams, bytes.Clone(buf))
	}
}

// Tick is Collect on a perfect network: all is applied and acknowledged at once.
func (g *Game) Tick() {
	g.tb.Helper()
	g.Collect()
	for _, p := range g.players {
		p.Receive(p.Frame)
		p.Receive(p.Datagrams...)
		p.Acknowledge()
	}
}

// Full returns a full state for p.
func (g *Game) Full(p *Player) []byte {
	g.tb.Helper()
	buf, err := g.GetFull(p.ID)
	g.Must(err)
	return buf
}
