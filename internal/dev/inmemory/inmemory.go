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

// Rig is a server, its world and its players. A fault that reaches an OnError fails the test,
// unless Faults takes it.
type Rig struct {
	*server.Server
	World  *ecs.World
	Schema *schema.Schema

	tb      testing.TB
	players []*Player // by id, from 1
	faults  []error
}

// New returns a rig that shares entries. Its server audits, so a buffer that is kept is spoiled.
func New(tb testing.TB, entries ...schema.Entry) *Rig {
	tb.Helper()
	return Configured(tb, server.Config{Audit: true}, entries...)
}

// Configured is New with the server's settings, all but OnError.
func Configured(tb testing.TB, cfg server.Config, entries ...schema.Entry) *Rig {
	tb.Helper()
	s, err := schema.New(entries...)
	require.NoError(tb, err)
	r := &Rig{World: ecs.NewWorld(), Schema: s, tb: tb}
	cfg.OnError = r.report
	r.Server = server.New(r.World, s, cfg)
	tb.Cleanup(func() { require.Empty(tb, r.faults, "unexpected faults") })
	return r
}

func (r *Rig) report(err error) { r.faults = append(r.faults, err) }

// Faults returns what reached an OnError since the last call.
func (r *Rig) Faults() []error {
	faults := r.faults
	r.faults = nil
	return faults
}

// Reported requires that exactly one fault has come since the last call, and that it wraps target.
func (r *Rig) Reported(target error) error {
	r.tb.Helper()
	faults := r.Faults()
	require.Len(r.tb, faults, 1)
	require.ErrorIs(r.tb, faults[0], target)
	return faults[0]
}

// Must requires that a call succeeded.
func (r *Rig) Must(err error) {
	r.tb.Helper()
	require.NoError(r.tb, err)
}

// Spawn returns a new entity that is networked with f.
func (r *Rig) Spawn(f filter.Input) ecs.Entity {
	r.tb.Helper()
	e := r.World.Spawn()
	r.Must(r.SetNetworked(e, f))
	return e
}

// Player returns the player with this id.
func (r *Rig) Player(id filter.Player) *Player { return r.players[id-1] }

// Collect runs both collects and leaves copies of the buffers in each player's Frame and
// Datagrams. The test decides which arrive, and when.
func (r *Rig) Collect() {
	r.tb.Helper()
	for _, p := range r.players {
		p.Frame = nil
		p.Datagrams = nil
	}
	for id, buf := range r.CollectUpdates() {
		require.Nil(r.tb, r.Player(id).Frame, "two frames for one player")
		r.Player(id).Frame = bytes.Clone(buf)
	}
	for id, buf := range r.CollectUnreliable() {
		p := r.Player(id)
		p.Datagrams = append(p.Datagrams, bytes.Clone(buf))
	}
}

// Tick is Collect on a perfect network: all is applied and acknowledged at once.
func (r *Rig) Tick() {
	r.tb.Helper()
	r.Collect()
	for _, p := range r.players {
		p.Receive(p.Frame)
		p.Receive(p.Datagrams...)
		p.Acknowledge()
	}
}

// Full returns a full state for p.
func (r *Rig) Full(p *Player) []byte {
	r.tb.Helper()
	buf, err := r.GetFull(p.ID)
	r.Must(err)
	return buf
}
