package serverside

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/hooks"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/schema/writable"
	"github.com/facet/facet/server"
)

// write is a player's change to some units of one value.
type write struct {
	number    uint64
	asOf      uint64 // the last collect that the player had heard of
	entity    store.Entity
	component *writable.Component
	units     uint64 // a bit for each
}

// written yields the units that the write names, in order.
func (w write) written(yield func(*writable.Unit) bool) {
	for set := w.units; set != 0; set &= set - 1 {
		if !yield(&w.component.Units[bits.TrailingZeros64(set)]) {
			return
		}
	}
}

// verdict is a write that its player is yet to hear the end of. With no write's number it tells of the
// server's own write, and the zero verdict only tells of the collect.
type verdict struct {
	write     uint64
	entity    store.Entity
	component *writable.Component

	// These have a bit for each unit.
	written   uint64
	refused   uint64 // nothing of the write was kept
	overruled uint64 // the server has written it itself
}

// authority decides which of the players' writes reach the world.
type authority struct {
	world  *store.World
	srv    *server.Server
	inside access.Server

	components []*writable.Component // by number, once the side has started; nil if not writable
	ledgers    []*ledger             // likewise
	validating store.Entity          // whose write the validators are judging, or 0
	validators map[*store.Def]*hooks.List[Validator]
	scratch    map[*store.Def]store.Table
	// handedAt has the last collect before each entity last changed owner.
	handedAt bitset.Paged[uint64]
}

func newAuthority(w *ecs.World, srv *server.Server) authority {
	return authority{
		world: (*store.World)(w), srv: srv, inside: access.Of[access.Server](srv),
		validators: map[*store.Def]*hooks.List[Validator]{}, scratch: map[*store.Def]store.Table{},
	}
}

func (a *authority) start() {
	a.components = writable.All(a.inside.Catalog())
	for _, c := range a.components[len(a.ledgers):] {
		a.ledgers = append(a.ledgers, newLedger(a.world, c))
	}
}

func (a *authority) noteHandover(e store.Entity) { *a.handedAt.At(e.Index()) = a.inside.Seq() }

func (a *authority) validatorsOf(def *store.Def) *hooks.List[Validator] {
	if a.validators[def] == nil {
		a.validators[def] = new(hooks.List[Validator])
	}
	return a.validators[def]
}

// allows reports whether p sees all that it writes, and owned it by then where the schema asks that.
func (a *authority) allows(p filter.Player, w write) bool {
	shown, hidden := a.inside.Shown(p, w.entity, w.component.Entry.Def)
	if !shown {
		return false
	}
	owns := a.srv.Owner(ecs.Entity(w.entity)) == p && w.asOf > a.handedAt.Get(w.entity.Index())
	for unit := range w.written {
		if unit.Fields&hidden != 0 || unit.Writers == spec.OwnerWrites && !owns {
			return false
		}
	}
	return true
}

// judge applies what it may of a write, whose units' encodings are data. It returns the units that the
// player must take back even if it has written them again, and whether the write counts as kept.
func (a *authority) judge(from *Player, w write, data [][]byte) (refused uint64, kept bool) {
	if !a.allows(from.ID, w) {
		return w.units, false
	}
	l := a.ledgers[w.component.Entry.Number]
	if l != nil {
		outdated := l.outdated(w, a.inside.Seq())
		// Some of those may have been made on top of a datagram, and only such a client sends them again.
		if from.able.Has(envelope.Overruling) {
			w.units, data = without(outdated, w.units, data)
		}
	}
	if w.units == 0 {
		return 0, false
	}
	if !a.apply(from, w, data) {
		return w.units, false
	}
	if l == nil || !a.world.Has(w.entity, store.Key{Def: w.component.Entry.Def}) {
		return 0, true
	}
	unchanged := w.units &^ l.record(w.entity, w.units)
	units := l.values.At(w.entity.Index()).units
	for set := w.units; set != 0; set &= set - 1 {
		// A validator that returns the old value has refused the new one.
		if i := bits.TrailingZeros64(set); unchanged&(1<<i) != 0 && !bytes.Equal(units[i].data, data[0]) {
			refused |= 1 << i
		}
		data = data[1:]
	}
	return refused, true
}

// without takes the dropped units out of a write's units and their encodings.
func without(dropped, units uint64, data [][]byte) (uint64, [][]byte) {
	kept := data[:0]
	for set := units; set != 0; set &= set - 1 {
		if dropped&(1<<bits.TrailingZeros64(set)) == 0 {
			kept = append(kept, data[0])
		}
		data = data[1:]
	}
	return units &^ dropped, kept
}

// apply puts the units' encodings in the world, and reports whether they and the validators let it.
func (a *authority) apply(from *Player, w write, data [][]byte) bool {
	def := w.component.Entry.Def
	if a.scratch[def] == nil {
		a.scratch[def] = def.NewScratch()
	}
	scratch, table := a.scratch[def], a.world.Table(def)
	defer scratch.Zero(0)
	v := scratch.Value(0)
	v.Set(table.Value(w.entity.Index()))
	for unit := range w.written {
		if unit.Overlay(v, data[0]) != nil || !writable.Finite(unit.Of(v)) {
			return false
		}
		data = data[1:]
	}
	a.validating = w.entity
	defer func() { a.validating = 0 }()
	for fn := range a.validatorsOf(def).All() {
		if fn(from, ecs.Entity(w.entity), v) != nil {
			return false
		}
	}
	if a.world.Has(w.entity, store.Key{Def: def}) { // unless a validator took it away
		table.Copy(w.entity.Index(), scratch, 0)
	}
	return true
}

// appendVerdicts answers each of p's writes with the server's value as of this collect, as far as p
// may see it. That holds whatever the value's mode, whose own echo may be late or never come.
func (a *authority) appendVerdicts(dst []byte, p filter.Player, verdicts []verdict) []byte {
	if len(verdicts) == 0 {
		return dst
	}
	body := envelope.AppendNumbers(nil, a.inside.Seq())
	dst = envelope.AppendRecord(dst, envelope.Collect, body)
	for _, v := range merge(verdicts) {
		shown := a.shownUnits(p, v)
		overruled, refused := v.overruled&shown, v.refused&shown
		if overruled|refused != 0 {
			body = a.appendOverrule(body[:0], v, overruled, refused)
			dst = envelope.AppendRecord(dst, envelope.Overrule, body)
		} else if v.written == 0 {
			continue
		}
		body = a.appendVerdict(body[:0], p, v)
		dst = envelope.AppendRecord(dst, envelope.Verdict, body)
	}
	return dst
}

// merge returns one verdict for each value. Only the last write needs its answer, so a value's size
// cannot be multiplied.
func merge(verdicts []verdict) (merged []verdict) {
	places := make(map[verdict]int, len(verdicts))
	for _, v := range slices.Backward(verdicts) {
		if v.component == nil {
			continue
		}
		value := verdict{entity: v.entity, component: v.component}
		if _, seen := places[value]; !seen {
			places[value] = len(merged)
			merged = append(merged, value)
		}
		m := &merged[places[value]]
		m.write = max(m.write, v.write)
		m.refused |= v.refused &^ m.written
		m.written |= v.written
		m.overruled |= v.overruled
	}
	return merged
}

// shownUnits returns the units of a verdict's value that p sees.
func (a *authority) shownUnits(p filter.Player, v verdict) (units uint64) {
	shown, hidden := a.inside.Shown(p, v.entity, v.component.Entry.Def)
	for i, unit := range v.component.Units {
		if shown && unit.Fields&hidden == 0 {
			units |= 1 << i
		}
	}
	return units
}

func (a *authority) appendVerdict(body []byte, p filter.Player, v verdict) []byte {
	c := v.component
	body = envelope.AppendNumbers(body, v.write, uint64(v.entity), uint64(c.Entry.Number))
	shown, hidden := a.inside.Shown(p, v.entity, c.Entry.Def)
	if !shown {
		return body
	}
	value := a.world.Table(c.Entry.Def).Value(v.entity.Index())
	for i := range c.Units {
		if c.Units[i].Fields&hidden != 0 {
			continue
		}
		if with, err := c.Units[i].Append(append(body, byte(i)), value); err == nil {
			body = with
		}
	}
	return body
}
