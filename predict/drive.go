package predict

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/store"
)

// Step is one tick of one entity, as a step function gets it.
type Step[I any] struct {
	// World is the Net's World on the server, and its View on the owner.
	World  *ecs.World
	Entity ecs.Entity
	// Owner is 0, and Input the zero value, for an entity of the server's own.
	Owner filter.Player
	Input I
	// HasInput is false until the owner's first input has arrived.
	HasInput bool
	Tick     uint64
	Dt       time.Duration
	// OnServer is set for the run that counts. Replay is set when the owner runs a tick again, which
	// is no time for sounds and sparks.
	OnServer, Replay bool
}

const defaultDeadBand, defaultDecay = 0.005, 100 * time.Millisecond

// Rig says what a step function moves, and how its mistakes are shown.
type Rig struct {
	// For selects the entities, such as by a facet.Kind's Tag. It must be replicated to the owner.
	// An entity that several rigs select belongs to the first.
	For ecs.Tag
	// State lists the components that the step writes. They must be all that it carries from one
	// tick to the next, as only they are rewound, and the step must not add or remove them.
	State []ecs.ID

	// DeadBand is the difference in a float, on each axis, that is not worth a correction; 0.005
	// by default. A negative one corrects every difference.
	DeadBand float64
	// DeadBands gives some fields another, by names such as "position.Y" or "velocity".
	DeadBands map[string]float64
	// Snap is the distance from which a correction is drawn as a jump. By default none is.
	Snap float64
	// Decay is the time in which the drawn error falls to 1/e; 100 ms by default. A negative one
	// makes every correction a jump.
	Decay time.Duration
}

// Drive runs step once a tick for each entity that rig selects: on the server, before OnTick, with
// its owner's input for that tick, and on the owner at once. Given the same state and input, step
// must give the same result.
//
// On the owner, View holds the predicted values of the rig's state, and so do the client's hooks.
// Both ends round that state as its codecs do.
//
// Call it in every role. A server that neither drives nor reads an input tells OnError so, once.
func (in Input[I]) Drive(n *facet.Net, rig Rig, step func(Step[I])) error {
	t := timelineOf(n)
	c, err := in.in(t)
	if err != nil {
		return err
	}
	if step == nil {
		return fmt.Errorf("predict: %w: Drive has no step", facet.ErrMisuse)
	}
	d, err := newDriver(t, rig)
	if err != nil {
		return err
	}
	d.runServed = func(e ecs.Entity) {
		s := Step[I]{World: n.World(), Entity: e, Owner: n.Server().Owner(e), Tick: t.now(), Dt: t.rates().Step(), OnServer: true}
		s.Input, s.HasInput = c.served(t.feeds[s.Owner])
		step(s)
	}
	d.runPredicted = func(e ecs.Entity, tick uint64, replay bool) {
		s := Step[I]{World: n.View(), Entity: e, Owner: n.Me().ID, Tick: tick, Dt: t.rates().Step(), Replay: replay}
		if s.HasInput = t.sentAt(tick) != nil; s.HasInput {
			s.Input = c.ring[t.place(tick)]
		}
		step(s)
	}
	t.drivers = append(t.drivers, d)
	c.used = true
	return nil
}

// driver is one call of Drive.
type driver struct {
	t        *timeline
	selector ecs.Tag
	state    []*state
	snap     float64
	decay    time.Duration

	runServed    func(e ecs.Entity)
	runPredicted func(e ecs.Entity, tick uint64, replay bool)

	served []ecs.Entity
	driven []*driven
}

func newDriver(t *timeline, rig Rig) (*driver, error) {
	d := &driver{t: t, selector: rig.For, snap: cmp.Or(rig.Snap, math.Inf(1)), decay: cmp.Or(rig.Decay, defaultDecay)}
	_, _, err := t.entries(rig.For)
	if rig.For == (ecs.Tag{}) {
		err = fmt.Errorf("predict: %w: a rig has no For: give it a kind's Tag", facet.ErrMisuse)
	}
	if len(rig.State) == 0 {
		err = fmt.Errorf("predict: %w: a rig has no State", facet.ErrMisuse)
	}
	if slices.ContainsFunc(t.drivers, func(other *driver) bool { return other.selector == rig.For }) {
		err = fmt.Errorf("predict: %w: %s has a step already", facet.ErrMisuse, rig.For.Name())
	}
	unused := maps.Clone(rig.DeadBands)
	for _, id := range rig.State {
		s, fault := newState(t, id, cmp.Or(rig.DeadBand, defaultDeadBand), unused)
		d.state = append(d.state, s)
		err = errors.Join(err, fault)
	}
	if err == nil && len(unused) > 0 {
		err = fmt.Errorf("predict: %w: DeadBands %q name no floats of the rig's State", facet.ErrMisuse, slices.Sorted(maps.Keys(unused)))
	}
	if err != nil {
		return nil, err
	}
	for i, s := range d.state {
		t.client.Intercept(s.def, func(e store.Entity, v reflect.Value) { d.incoming(i, e, v) })
	}
	return d, nil
}

// listServed fixes the tick's entities before any step runs, so that one that a step spawns first
// moves in the next tick on both ends.
func (d *driver) listServed() {
	d.served = d.served[:0]
	for e := range d.selector.All(d.t.net.World()) {
		if d.claims(d.t.net.World(), e) {
			d.served = append(d.served, e)
		}
	}
}

// claims reports whether this is the first driver that selects e.
func (d *driver) claims(w *ecs.World, e ecs.Entity) bool {
	for _, other := range d.t.drivers {
		if other.selector.Has(w, e) {
			return other == d
		}
	}
	return false
}

func (d *driver) serve() {
	w := d.t.net.World()
	round := func(e ecs.Entity) {
		for _, s := range d.state {
			s.round((*store.World)(w), s.onServer, store.Entity(e))
		}
	}
	for _, e := range d.served {
		if w.Alive(e) {
			round(e) // what the rules wrote, which the owner will get rounded
			d.runServed(e)
			round(e)
			d.remind(e)
		}
	}
}

// remind sends e's state again now and then, if a budget keeps its owner from ever having a whole
// send. That owner could not otherwise know that the server has left a value alone.
func (d *driver) remind(e ecs.Entity) {
	now, srv := d.t.now(), d.t.net.Server()
	if now%d.t.patience() != 0 {
		return
	}
	if f := d.t.feeds[srv.Owner(e)]; f != nil && now-f.wholeAt > d.t.patience() {
		for _, s := range d.state {
			srv.ForceChange(e, s.onServer.ID)
		}
	}
}
