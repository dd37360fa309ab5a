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
// Call it in every role. A server that has not, where its clients have, tells OnError so, once.
func (in Input[I]) Drive(n *facet.Net, rig Rig, step func(Step[I])) error {
	h := halvesOf(n)
	c, err := in.in(h.client.common)
	if err != nil {
		return err
	}
	if step == nil {
		return fmt.Errorf("predict: %w: Drive has no step", facet.ErrMisuse)
	}
	served, predicted, err := h.addRig(rig, c)
	if err != nil {
		return err
	}
	served.run = func(one []ecs.Entity) {
		t := h.server
		s := Step[I]{World: n.World(), Entity: one[0], Owner: n.Server().Owner(one[0]), Tick: t.now(), Dt: t.rates().Step(), OnServer: true}
		s.Input, s.HasInput = c.served(t, s.Owner)
		step(s)
	}
	predicted.run = func(one []ecs.Entity, tick uint64, replay bool) {
		t := h.client
		s := Step[I]{World: n.View(), Entity: one[0], Owner: t.ownerOf(one[0]), Tick: tick, Dt: t.rates().Step(), Replay: replay}
		if s.Owner == n.Me().ID { // and not another player, whose spawn a group has predicted
			s.Input, s.HasInput = c.sent(t, tick)
		}
		step(s)
	}
	return nil
}

// Simulates reports whether this machine steps an entity of w, which is n's World or View: the server
// all that a rig selects, and a client those of them that it owns, has spawned or predicts in a group.
func Simulates(n *facet.Net, w *ecs.World, e ecs.Entity) bool {
	t := halvesOf(n).client
	switch {
	case t.rigOf(w, e) == nil:
		return false
	case w == n.World():
		return n.IsServer()
	}
	return w == n.View() && (t.isOwn(store.Entity(e)) || t.drivesInGroup(store.Entity(e)))
}

func (t *clientHalf) drivesInGroup(e store.Entity) bool {
	p := t.driven[e]
	return p != nil && p.driver.group != nil
}

// addRig returns what runs a rig on each side. The caller gives both their step.
func (h halves) addRig(rig Rig, input channel) (*stepper, *driver, error) {
	c := h.client.common
	r, err := newRigging(c, rig)
	if err != nil {
		return nil, nil, err
	}
	served := &stepper{rigging: r, t: h.server}
	predicted := &driver{rigging: r, t: h.client}
	for i, s := range r.state {
		c.client.Intercept(s.def, func(e store.Entity, v reflect.Value) { predicted.incoming(i, e, v) })
	}
	c.rigs = append(c.rigs, r)
	h.server.steppers = append(h.server.steppers, served)
	h.client.drivers = append(h.client.drivers, predicted)
	input.drive()
	return served, predicted, nil
}

// rigging is a Rig that has been checked.
type rigging struct {
	selector ecs.Tag
	state    []*state
	snap     float64
	decay    time.Duration
}

func newRigging(t *common, rig Rig) (*rigging, error) {
	r := &rigging{selector: rig.For, snap: cmp.Or(rig.Snap, math.Inf(1)), decay: cmp.Or(rig.Decay, defaultDecay)}
	_, _, err := t.entries(rig.For)
	if rig.For == (ecs.Tag{}) {
		err = fmt.Errorf("predict: %w: a rig has no For: give it a kind's Tag", facet.ErrMisuse)
	}
	if len(rig.State) == 0 {
		err = fmt.Errorf("predict: %w: a rig has no State", facet.ErrMisuse)
	}
	if slices.ContainsFunc(t.rigs, func(other *rigging) bool { return other.selector == rig.For }) {
		err = fmt.Errorf("predict: %w: %s has a step already", facet.ErrMisuse, rig.For.Name())
	}
	unused := maps.Clone(rig.DeadBands)
	for _, id := range rig.State {
		s, fault := newState(t, id, cmp.Or(rig.DeadBand, defaultDeadBand), unused)
		r.state = append(r.state, s)
		err = errors.Join(err, fault)
	}
	if err == nil && len(unused) > 0 {
		err = fmt.Errorf("predict: %w: DeadBands %q name no floats of the rig's State", facet.ErrMisuse, slices.Sorted(maps.Keys(unused)))
	}
	return r, err
}

// rigOf returns the first rig that selects e, or nil.
func (t *common) rigOf(w *ecs.World, e ecs.Entity) *rigging {
	for _, r := range t.rigs {
		if r.selector.Has(w, e) {
			return r
		}
	}
	return nil
}
