// Package predict makes a game on a facet.Net feel local over a bad link.
//
// The player's controls go in an Input. Input.Drive takes the one step function that moves what a
// player owns: the server runs it with the player's input for each tick, and the owner runs it at
// once, and rewinds and replays when the server turns out to disagree. Input.DriveGroup does so for
// entities that act on each other. Smooth gives the value to draw, predicted for those entities and
// interpolated for all others, and Delay, DelayPairs and WhenDrawn show the rest at the same moment.
// NewSpawns lets a step make entities before the server has, and Rewind shows the server what a player saw.
//
// Make these calls once, in every role, before the game runs. They belong to the Net's goroutine.
package predict

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/predict/internal/blend"
	"github.com/facet/facet/schema"
)

// halves is this package's state in one Net: one half for each of its sides.
type halves struct {
	server *serverHalf
	client *clientHalf
}

// common is what the game has declared, which both halves read.
type common struct {
	net    *facet.Net
	game   *extension.Net
	client *access.Client
	server access.Server
	halves halves

	channels []channel // in the schema's order
	states   []*state
	rigs     []*rigging
	shapes   map[*store.Def]*blend.Shape // how each smoothed component blends
}

// halvesOf makes them at the game's first call of this package.
func halvesOf(n *facet.Net) halves {
	game := access.Of[*extension.Net](n)
	if t, ok := game.Server.Timeline().(*serverHalf); ok {
		return t.halves
	}
	c := &common{
		net: n, game: game, client: access.Of[*access.Client](n.Client()), server: access.Of[access.Server](n.Server()),
		shapes: map[*store.Def]*blend.Shape{},
	}
	for _, d := range game.Declarations {
		if declared, ok := d.Owner.(*declaration); ok {
			c.channels = append(c.channels, declared.open(len(c.channels)))
		}
	}
	c.halves = halves{
		server: &serverHalf{common: c, feeds: map[filter.Player]*feed{}},
		client: &clientHalf{
			common: c, driven: map[store.Entity]*driven{},
			spawned: map[store.Entity]bool{}, spawnedBy: map[store.Entity]filter.Player{},
			jumps: map[store.Entity]uint64{},
		},
	}
	c.halves.client.Adapt()
	game.Server.SetTimeline(c.halves.server)
	game.Client.SetTimeline(c.halves.client)
	return c.halves
}

// rates returns the server's, wherever that is.
func (t *common) rates() session.Rates { return t.game.Client.Rates() }

// ring returns how many ticks of inputs and predictions are kept: a power of two, of at least two
// seconds. Half of that is how far ahead of the server an input may be.
func (t *common) ring() uint64 { return 1 << bits.Len(uint(max(2*t.rates().Tick, 128)-1)) }

// patience returns for how many ticks a client waits for a whole send: half a second.
func (t *common) patience() uint64 { return uint64(t.rates().Tick+1) / 2 }

// ticks converts a time to ticks.
func (t *common) ticks(d time.Duration) float64 { return float64(d) / float64(t.rates().Step()) }

// interval returns the ticks between two sends at this rate.
func (t *common) interval(rate int) float64 { return float64(t.rates().Tick) / float64(rate) }

// entries returns a component's entry on the server and on the client.
func (t *common) entries(id ecs.ID) (server, client *catalog.Entry, err error) {
	key := store.KeyOf(id)
	server = t.server.Catalog().Find(key.Def)
	client = t.client.Catalog.Find(key.Def)
	switch {
	case server == nil:
		remedy := "add a schema.Share of it to the schema"
		if _, tag := id.(ecs.Tag); tag {
			remedy += ", or its kind's Entry"
		}
		err = fmt.Errorf("predict: %v: %w: %s", key, schema.ErrNotShared, remedy)
	case key.Def.IsRelation:
		err = fmt.Errorf("predict: %v: %w: it takes a component", key, facet.ErrMisuse)
	}
	return server, client, err
}
