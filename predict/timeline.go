// Package predict makes a game on a facet.Net feel local over a bad link.
//
// The player's controls go in an Input. Input.Drive takes the one step function that moves what a
// player owns: the server runs it with the player's input for each tick, and the owner runs it at
// once, and rewinds and replays when the server turns out to disagree. Smooth gives the value to
// draw, predicted for the player's own entities and interpolated for all others. NewSpawns lets a
// step make entities before the server has, and Rewind shows the server what a player saw.
//
// Make these calls once, in every role, before the game runs. They belong to the Net's goroutine.
package predict

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/clientside"
	"github.com/facet/facet/internal/session/extension"
	"github.com/facet/facet/internal/session/serverside"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
)

// timeline is this package's state in one Net. It is the Timeline of both of its sides.
type timeline struct {
	net    *facet.Net
	game   *extension.Net
	client *access.Client
	server access.Server

	channels  []channel // in the schema's order
	drivers   []*driver
	smoothers []smoother
	recorders []recorder
	sweeps    []func() // run at each client tick

	// On the server.
	ticking bool
	feeds   map[filter.Player]*feed
	arrears arrears
	sight   sight
	inputs  serverside.InputCounts
	reader  wire.Reader // here, since one passed to a channel would be allocated

	// On a client.
	visit
	driven    map[store.Entity]*driven
	spawned   map[store.Entity]bool // predicted, and not yet confirmed
	factories []func()              // that wait for the step that spawned their entities to end
	trimmer   trimmer
	counts    clientside.PredictionCounts
	buf       []byte
}

// visit is what lasts as long as a client's link.
type visit struct {
	local     float64 // ticks of this machine's own clock
	stamps    stamps
	clock     inputClock
	view      viewClock
	sent      []sentInput // a ring, by tick
	confirmed uint64      // the newest input that the server has
	setAt     float64     // the view tick of the last Set since the last tick, or 0
	// streamedAt is when a smoothed value last changed on the stream rather than in a datagram.
	streamedAt float64
}

func timelineOf(n *facet.Net) *timeline {
	game := access.Of[*extension.Net](n)
	if t, ok := game.Client.Timeline().(*timeline); ok {
		return t
	}
	t := &timeline{
		net: n, game: game, client: access.Of[*access.Client](n.Client()), server: access.Of[access.Server](n.Server()),
		feeds: map[filter.Player]*feed{}, driven: map[store.Entity]*driven{}, spawned: map[store.Entity]bool{},
	}
	for _, d := range game.Declarations {
		if declared, ok := d.Owner.(*declaration); ok {
			t.channels = append(t.channels, declared.open(len(t.channels)))
		}
	}
	n.Client().OnGone(func(e ecs.Entity, _ bool) {
		for _, s := range t.smoothers {
			s.forget(store.Entity(e))
		}
	})
	game.Server.SetTimeline(t)
	game.Client.SetTimeline(t)
	return t
}

// rates returns the server's, wherever that is.
func (t *timeline) rates() session.Rates { return t.game.Client.Rates() }

// now returns the tick of the Net's own server.
func (t *timeline) now() uint64 { return t.game.Server.Tick() }

// InputCounts implements serverside.Timeline.
func (t *timeline) InputCounts() serverside.InputCounts { return t.inputs }

// PredictionCounts implements clientside.Timeline.
func (t *timeline) PredictionCounts() clientside.PredictionCounts { return t.counts }

// ring returns how many ticks of inputs and predictions are kept: a power of two, of at least two
// seconds. Half of that is how far ahead of the server an input may be.
func (t *timeline) ring() uint64 { return 1 << bits.Len(uint(max(2*t.rates().Tick, 128)-1)) }

// patience returns for how many ticks a client waits for a whole send: half a second.
func (t *timeline) patience() uint64 { return uint64(t.rates().Tick+1) / 2 }

// silence returns for how many ticks a client's clock runs on after the last word from the server.
func (t *timeline) silence() float64 {
	return float64(t.patience()) + t.interval(max(t.rates().Send, t.rates().Datagram))
}

// hasPlayer reports whether View is filled over a link. Otherwise the clocks stand still.
func (t *timeline) hasPlayer() bool { return t.net.Me().ID != 0 }

// ticks converts a time to ticks.
func (t *timeline) ticks(d time.Duration) float64 { return float64(d) / float64(t.rates().Step()) }

// interval returns the ticks between two sends at this rate.
func (t *timeline) interval(rate int) float64 { return float64(t.rates().Tick) / float64(rate) }

// entries returns a component's entry on the server and on the client.
func (t *timeline) entries(id ecs.ID) (server, client *catalog.Entry, err error) {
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

// BeforeTick gives each player its input for the tick, and runs the steps.
func (t *timeline) BeforeTick() {
	t.ticking = true
	began := time.Now()
	t.arrears.tick(t, began)
	for _, f := range t.feeds { // no order matters here
		t.skipStale(f, began)
		t.take(f)
	}
	for _, d := range t.drivers {
		d.listServed()
	}
	for _, d := range t.drivers {
		d.serve()
	}
}

// AfterTick records what Rewind may be asked for.
func (t *timeline) AfterTick() {
	t.ticking = false
	for _, r := range t.recorders {
		r.record()
	}
}

// Restart forgets a link. Entities that it leaves in View go back to what the server last said.
func (t *timeline) Restart() {
	for _, d := range t.drivers {
		d.stopAll()
	}
	for _, s := range t.smoothers {
		s.forgetAll()
	}
	for _, e := range slices.Sorted(maps.Keys(t.spawned)) {
		t.net.View().Delete(ecs.Entity(e))
	}
	t.visit = visit{}
	t.counts.Lead = 0
}

// The first byte of a record from the server.
const (
	stampRecord = iota
	teleportRecord
)

// FromServer ignores what it cannot read, as it would a lost datagram.
func (t *timeline) FromServer(body []byte) {
	r := wire.NewReader(body)
	switch r.Byte() {
	case stampRecord:
		if s := readStamp(&r); r.Finish() == nil {
			t.receiveStamp(s)
		}
	case teleportRecord:
		ref, tick := globalid.Ref(r.Uvarint()), r.Uvarint()
		if e, ok := t.net.ViewEntity(ref); ok && r.Finish() == nil {
			t.receiveTeleport(store.Entity(e), tick)
		}
	}
}

// Advance moves both clocks on, puts predictions right, and runs the ticks that are due.
func (t *timeline) Advance(dt time.Duration, step func(), send func(body []byte)) {
	elapsed := t.ticks(dt)
	t.local += elapsed
	t.view.advance(t, elapsed)
	if t.net.IsServer() { // which is about to lose the rest of this time, so its own player loses it too
		elapsed = min(elapsed, float64(t.game.MaxCatchUp))
	}
	jumped := t.clock.advance(t, elapsed)
	if jumped {
		t.repeatInputs()
	}
	for _, d := range t.drivers {
		d.reconcile(jumped)
	}
	stepped := false
	for ; float64(t.clock.tick) < t.clock.time; stepped = true {
		t.clock.tick++
		step()
		t.sampleInputs()
		for _, sweep := range t.sweeps {
			sweep()
		}
		for _, d := range t.drivers {
			d.refresh(t.clock.tick - 1)
		}
		for _, d := range t.drivers {
			d.predict()
		}
	}
	if stepped && (len(t.channels) > 0 || t.stamps.stamped) { // with no inputs it still carries the clock
		t.buf = t.appendInputs(t.buf[:0])
		send(t.buf)
	}
	t.runFactories()
}

// Clock returns the tick that the client simulates, and the one that it shows.
func (t *timeline) Clock() (tick uint64, view float64) { return t.clock.tick, t.view.time }

// Simulates reports whether this machine steps an entity of w, which is n's World or View: the
// server all that a Drive selects, and a client those of them that it owns or has spawned.
func Simulates(n *facet.Net, w *ecs.World, e ecs.Entity) bool {
	return slices.ContainsFunc(timelineOf(n).drivers, func(d *driver) bool {
		if w == n.World() {
			return n.IsServer() && d.selector.Has(w, e)
		}
		return w == n.View() && d.selects(store.Entity(e))
	})
}
