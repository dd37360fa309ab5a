package predict

import (
	"reflect"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/mem"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/wire"
)

// driven is an entity that the client predicts.
type driven struct {
	driver *driver
	entity store.Entity
	tracks []track // one for each of the driver's states

	from     uint64 // predictions are kept from this tick on
	checked  uint64 // the last tick that was compared with the server's
	heard    uint64 // the tick of the server's last word on it
	teleport uint64 // a correction of this tick or a later one is a jump; 0: none
}

// track is one component of a driven entity.
type track struct {
	server    wire.History // by tick
	newest    uint64       // the tick of the last of those
	predicted [][]byte     // a ring, by tick; empty where it was absent
	// The floats before and after the last step, which drawing lies between.
	before, after []float64
}

func (d *driver) view() *store.World { return (*store.World)(d.t.net.View()) }

func (d *driver) selects(e store.Entity) bool {
	n := d.t.net
	return d.claims(n.View(), ecs.Entity(e)) && (d.t.spawned[e] || n.Client().Owns(ecs.Entity(e)))
}

// incoming keeps the server's value for comparison, and leaves the prediction in View.
func (d *driver) incoming(i int, e store.Entity, v reflect.Value) {
	p, s := d.t.driven[e], d.state[i]
	if p == nil || p.driver != d {
		return
	}
	// A late buffer that brings or takes one piece leaves the others as new as they were.
	k := &p.tracks[i]
	k.newest = max(k.newest, d.t.client.Applying.Tick)
	s.buf, _ = s.onClient.Codec.Append(s.buf[:0], v) // it has just been decoded
	k.server.Add(k.newest, s.buf)
	p.heard = max(p.heard, k.newest)
	if predicted, ok := s.value(d.view(), e); ok {
		v.Set(predicted)
	}
}

// refresh starts and stops predicting entities, as they come, go and change hands. The predictions
// so far reach to the tick given.
func (d *driver) refresh(upTo uint64) {
	d.driven = slices.DeleteFunc(d.driven, func(p *driven) bool {
		keep := d.selects(p.entity)
		if !keep {
			d.smoothly(p, func() { d.stop(p) })
		}
		return !keep
	})
	for e := range d.selector.All(d.t.net.View()) {
		if e := store.Entity(e); d.t.driven[e] == nil && d.selects(e) {
			d.start(e, upTo)
		}
	}
}

func (d *driver) start(e store.Entity, upTo uint64) {
	t := d.t
	p := &driven{driver: d, entity: e, tracks: make([]track, len(d.state)), from: upTo}
	for i := range p.tracks {
		p.tracks[i].predicted = make([][]byte, t.ring())
	}
	d.driven = append(d.driven, p)
	d.smoothly(p, func() {
		t.driven[e] = p
		d.record(p, upTo, true)
		if t.spawned[e] {
			return
		}
		// View has the server's values, which are some ticks behind the inputs that it will apply.
		p.heard = min(t.stamps.newest, upTo)
		for i := range p.tracks {
			if data := p.tracks[i].predicted[t.place(upTo)]; len(data) > 0 {
				p.tracks[i].server.Add(0, data) // not as of heard: changes from before that may be on their way
			}
		}
		d.replay(p, p.heard, upTo)
	})
}

// stop puts the server's last values back in View.
func (d *driver) stop(p *driven) {
	delete(d.t.driven, p.entity)
	d.restore(p, maxTick)
}

func (d *driver) stopAll() {
	for _, p := range d.driven {
		d.stop(p)
	}
	d.driven = nil
}

// smoothly runs a change that would make the drawn entity jump, and has the jump fade instead.
func (d *driver) smoothly(p *driven, change func()) {
	for _, s := range d.t.smoothers {
		s.mark(p.entity)
	}
	change()
	decay := d.t.ticks(d.decay)
	if p.teleport != 0 && p.teleport <= p.checked {
		decay = 0
	}
	for _, s := range d.t.smoothers {
		s.absorb(p.entity, d.snap, decay)
	}
}

// predict runs the present tick.
func (d *driver) predict() {
	for _, p := range d.driven {
		d.step(p, d.t.clock.tick, false)
	}
}

func (d *driver) step(p *driven, tick uint64, replay bool) {
	if !d.view().Alive(p.entity) {
		return
	}
	d.runPredicted(ecs.Entity(p.entity), tick, replay)
	for _, s := range d.state {
		s.round(d.view(), s.onClient, p.entity)
	}
	d.record(p, tick, false)
}

// record keeps View's values as those of tick. With rest, drawing does not come from earlier ones.
func (d *driver) record(p *driven, tick uint64, rest bool) {
	for i, s := range d.state {
		k := &p.tracks[i]
		at := &k.predicted[d.t.place(tick)]
		*at, k.before, k.after = (*at)[:0], k.after, k.before[:0]
		v, ok := s.value(d.view(), p.entity)
		if !ok {
			k.server.Clear()
			continue
		}
		*at, _ = s.onClient.Codec.Append(*at, v) // one that fails is empty, and so gets corrected
		k.after = s.shape.Read(k.after, mem.ValueBytes(v))
		if rest || len(k.before) == 0 {
			k.before = append(k.before[:0], k.after...)
		}
	}
}

// restore puts the server's values as of tick in View.
func (d *driver) restore(p *driven, tick uint64) {
	for i, s := range d.state {
		data, ok := p.tracks[i].server.At(tick)
		if _, present := s.value(d.view(), p.entity); ok && present {
			if _, ok = s.decode(s.onClient, 0, data); ok {
				d.view().Table(s.def).Copy(p.entity.Index(), s.scratch, 0)
			}
		}
	}
}

// replay rewinds to the server's state as of one tick, and runs the inputs since then up to another.
func (d *driver) replay(p *driven, from, upTo uint64) {
	d.restore(p, from)
	from = max(from, upTo-min(upTo, d.t.ring()-1))
	p.from = from
	p.checked = from
	d.record(p, from, true)
	for tick := from + 1; tick <= upTo; tick++ {
		d.step(p, tick, true)
	}
}

// reconcile compares each prediction with the newest state that the client knows in full. That
// includes the values that the server did not send because it did not change them.
func (d *driver) reconcile(jumped bool) {
	t := d.t
	d.refresh(t.clock.tick)
	whole := t.stamps.wholeBefore(t.clock.tick + 1)
	for _, p := range d.driven {
		tick := whole
		// Under a budget no send may ever be whole. An entity's own values still come together.
		if starved := t.stamps.newest > whole+t.patience(); starved || jumped {
			tick = max(whole, min(p.heard, t.clock.tick))
		}
		switch {
		case p.heard == 0 && t.spawned[p.entity]:
		case jumped:
			d.smoothly(p, func() { d.replay(p, max(tick, p.checked), t.clock.tick) })
		case tick > p.checked:
			d.compare(p, tick)
		}
	}
}

func (d *driver) compare(p *driven, tick uint64) {
	t := d.t
	kept := tick >= p.from && t.clock.tick-tick < t.ring()
	wrong, largest := false, 0.0
	for i, s := range d.state {
		k := &p.tracks[i]
		if actual, ok := k.server.At(tick); ok && !kept {
			wrong = true
		} else if ok {
			differ, distance := s.differ(k.predicted[t.place(tick)], actual)
			wrong = wrong || differ
			largest = max(largest, distance)
		}
		k.server.Forget(tick)
	}
	p.checked = tick
	if wrong {
		t.counts.Corrections++
		t.counts.LargestCorrection = max(t.counts.LargestCorrection, largest)
		d.smoothly(p, func() { d.replay(p, tick, t.clock.tick) })
	}
	if p.teleport <= tick {
		p.teleport = 0
	}
}
