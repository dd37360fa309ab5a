package predict

import (
	"cmp"
	"fmt"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
)

// maxRewind is the highest limit that Rewind takes.
const maxRewind = 5 * time.Second

// recorder is a Past of any type.
type recorder interface {
	record()
	teleport(e store.Entity, tick uint64)
}

// Past gives the server the values of one component as a player saw them, for lag compensation.
type Past[T any] struct{ past[T] }

type past[T any] struct {
	t         *serverHalf
	component ecs.Component[T]
	limit     time.Duration
	changes   *ecs.Tracker
	recorded  bitset.Paged[recorded[T]] // by entity index
	lastSend  uint64
	watched   int // its number in the server's sight
	mixer     mixer[T]
}

type recorded[T any] struct {
	entity ecs.Entity
	samples[T]
}

// Rewind starts to keep the values of c that the server sends, for limit: at most 5 s, and 0
// means half a second. No player is believed to see further back. Give it the blends that Smooth
// has. The values are shallow copies, so replace a slice or map inside one rather than writing to it.
func Rewind[T any](n *facet.Net, c ecs.Component[T], limit time.Duration, blends ...Blend) (*Past[T], error) {
	t := halvesOf(n).server
	m, err := newMixer(t.common, c, blends)
	if err == nil && (limit < 0 || limit > maxRewind) {
		err = fmt.Errorf("predict: %s: %w: a limit of %v is not from 0 to %v", c.Name(), facet.ErrMisuse, limit, maxRewind)
	}
	if err != nil {
		return nil, err
	}
	p := &Past[T]{past[T]{t: t, component: c, limit: cmp.Or(limit, time.Second/2), changes: c.Track(n.World()), mixer: m}}
	for e, v := range c.All(n.World()) {
		p.of(e).list = []sample[T]{{tick: t.now(), value: v}}
	}
	entry, _, _ := t.entries(c) // newMixer has checked it
	p.watched = t.sight.watch(t, entry)
	t.recorders = append(t.recorders, &p.past)
	return p, nil
}

// SeenBy returns e's value as the player drew it when it made its input for the present tick. It
// returns false if the player is not shown that value now, or cannot have had it by then, and never
// a value from before the player was sent it. An entity that the player owns is as it is, since that
// is what the player predicts.
//
// The value is whole, with any fields that are hidden from the player. Judge by it, and do not send it back.
func (p *Past[T]) SeenBy(player filter.Player, e ecs.Entity) (v T, ok bool) {
	t := p.t
	if shown, _ := t.server.Shown(player, store.Entity(e), store.KeyOf(p.component).Def); !shown {
		return v, false
	}
	if t.net.Server().Owner(e) == player {
		return p.component.Get(t.net.World(), e)
	}
	now, lag := float64(t.now()), 0.0
	if f := t.feeds[player]; f != nil {
		lag = f.lag
	}
	// A view trails the newest frame, and draws a newcomer at its first value until it catches up.
	first, has := t.sight.firstSent(player, p.watched, store.Entity(e))
	r := p.recorded.Get(store.Entity(e).Index())
	switch {
	case !has || r.entity != e || len(r.list) == 0 || now-lag+trail*t.interval(t.rates().Datagram) < float64(first):
		return v, false
	case lag == 0:
		return p.component.Get(t.net.World(), e)
	}
	lag += t.lagFor(t.server.Interval(player, store.Entity(e), store.KeyOf(p.component).Def))
	p.mixer.at(r.list, max(now-min(lag, t.ticks(p.limit)), float64(first)), nil)
	return p.mixer.result(), true
}

func (p *past[T]) of(e ecs.Entity) *recorded[T] {
	r := p.recorded.At(store.Entity(e).Index())
	if r.entity != e {
		clear(r.list)
		*r = recorded[T]{e, samples[T]{list: r.list[:0]}}
	}
	return r
}

// record samples at the ticks that are sent, so that it joins the same points as a client does.
func (p *past[T]) record() {
	now, rates := p.t.now(), p.t.rates()
	if !rates.Due(now, rates.Send) && !rates.Due(now, rates.Datagram) {
		return
	}
	kept := p.t.ticks(p.limit)
	for e := range p.changes.Changed() {
		if v, ok := p.component.Get(p.t.net.World(), e); ok {
			p.of(e).add(sample[T]{tick: now, lastSend: float64(max(p.lastSend, 1)), value: v}, float64(now)-kept, int(kept)+2)
		} else if p.recorded.Get(store.Entity(e).Index()).entity != 0 {
			p.recorded.At(store.Entity(e).Index()).entity = 0
		}
	}
	p.lastSend = now
}

func (p *past[T]) teleport(e store.Entity, tick uint64) {
	if p.component.Has(p.t.net.World(), ecs.Entity(e)) {
		p.of(ecs.Entity(e)).teleport(tick)
	}
}
