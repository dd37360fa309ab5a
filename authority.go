package facet

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/hooks"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/schema/writable"
	"github.com/facet/facet/internal/wire"
)

// Write is a player's change to a component that the schema makes writable.
type Write[T any] struct {
	From   *Player
	Entity ecs.Entity
	// New is Old with the fields that the player wrote. It holds no NaN or infinity that they brought.
	Old, New T
}

// Validate runs fn on the server for each write that the schema allows to c. It returns the value to
// keep, or an error to drop the write. Either way the writer's copy ends as the server's. Several
// functions run in turn, each on the last one's result; with none, every allowed write is kept.
//
// A copy that is put right is Set in View: watch it with the component's OnSet, not client.OnChanged.
func Validate[T any](n *Net, c ecs.Component[T], fn func(w Write[T]) (T, error)) (cancel func()) {
	if fn == nil {
		return func() {}
	}
	def, a := store.KeyOf(c).Def, &n.host.authority
	if entry := n.host.inside.Catalog().Find(def); entry == nil || !entry.Writable() {
		n.report(fmt.Errorf("%w: Validate of %q, which the schema does not make writable", ErrMisuse, c.Name()))
	}
	if a.validators == nil {
		a.validators = map[*store.Def]*hooks.List[validator]{}
	}
	if a.validators[def] == nil {
		a.validators[def] = new(hooks.List[validator])
	}
	return a.validators[def].Add(func(from *Player, e ecs.Entity, v reflect.Value) error {
		old, _ := c.Get(n.cfg.World, e)
		proposed := v.Addr().Interface().(*T)
		kept, err := fn(Write[T]{from, e, old, *proposed})
		*proposed = kept
		return err
	})
}

type validator func(from *Player, e ecs.Entity, proposed reflect.Value) error

// authority is the server's side of writes.
type authority struct {
	components []*writable.Component // by number; nil until the Net is frozen
	validators map[*store.Def]*hooks.List[validator]
	scratch    map[*store.Def]store.Table
	// handedAt has the last collect before each entity last changed owner.
	handedAt bitset.Paged[uint64]
}

// verdict is a write that its player is yet to hear the end of. The zero verdict only tells of the collect.
type verdict struct {
	write     uint64
	entity    store.Entity
	component *writable.Component
}

// maxVerdicts bounds them for a paused player.
const maxVerdicts = 1 << 16

// receiveWrite reports whether the record was well formed.
func (h *host) receiveWrite(p *Player, body []byte) bool {
	r, a := wire.NewReader(body), &h.authority
	write, asOf, e, number, units := r.Uvarint(), r.Uvarint(), store.Entity(r.Uvarint()), r.Uvarint(), r.Uvarint()
	if r.Err() != nil || number >= uint64(len(a.components)) {
		return false
	}
	c := a.components[number]
	if c == nil {
		h.stats.Refused.Writes++
		return true
	}
	if units == 0 || bits.Len64(units) > len(c.Units) {
		return false
	}
	var room [4][]byte
	data := room[:0]
	for set := units; set != 0; set &= set - 1 {
		data = append(data, c.Units[bits.TrailingZeros64(set)].Read(&r))
	}
	if r.Finish() != nil {
		return false
	}
	if !h.mayWrite(p, e, c, units, asOf) || !h.applyWrite(p, e, c, units, data) {
		h.stats.Refused.Writes++
	}
	if p.verdicts = append(p.verdicts, verdict{write, e, c}); len(p.verdicts) > maxVerdicts {
		p.dismiss(&Error{TooSlow, "too many writes were waiting for an answer"})
	}
	return true
}

func (h *host) mayWrite(p *Player, e store.Entity, c *writable.Component, units, asOf uint64) bool {
	shown, hidden := h.inside.Shown(p.id, e, c.Entry.Def)
	owns := h.srv.Owner(ecs.Entity(e)) == p.id && asOf > h.authority.handedAt.Get(e.Index())
	for set := units; set != 0 && shown; set &= set - 1 {
		if u := &c.Units[bits.TrailingZeros64(set)]; u.Fields&hidden != 0 || u.Writers == spec.OwnerWrites && !owns {
			return false
		}
	}
	return shown
}

// renewWrites has e's new owner, which may be nil, told of the coming collect. One that lost e and
// regained it since the last gets no frame for that, so its next write would seem to be from before.
func (h *host) renewWrites(owner *Player, e ecs.Entity) {
	if owner != nil && owner.flow.current && len(owner.verdicts) == 0 && h.srv.Sees(owner.id, e) {
		owner.verdicts = append(owner.verdicts, verdict{})
	}
}

func (h *host) applyWrite(p *Player, e store.Entity, c *writable.Component, units uint64, data [][]byte) bool {
	a, w, def := &h.authority, (*store.World)(h.net.cfg.World), c.Entry.Def
	if a.scratch == nil {
		a.scratch = map[*store.Def]store.Table{}
	}
	if a.scratch[def] == nil {
		a.scratch[def] = def.NewScratch()
	}
	scratch, table := a.scratch[def], w.Table(def)
	defer scratch.Zero(0)
	v := scratch.Value(0)
	v.Set(table.Value(e.Index()))
	for set := units; set != 0; set, data = set&(set-1), data[1:] {
		if u := &c.Units[bits.TrailingZeros64(set)]; u.Overlay(v, data[0]) != nil || !writable.Finite(u.Part(v)) {
			return false
		}
	}
	if validators := a.validators[def]; validators != nil {
		for fn := range validators.All() {
			if fn(p, ecs.Entity(e), v) != nil {
				return false
			}
		}
	}
	if w.Has(e, store.Key{Def: def}) { // unless a validator took it away
		table.Copy(e.Index(), scratch, 0)
	}
	return true
}

// appendVerdicts answers each write with the server's value as of this collect, as far as the
// writer may see it. That holds whatever the value's mode, whose own echo may be late or never come.
func (h *host) appendVerdicts(dst []byte, p *Player) []byte {
	if len(p.verdicts) == 0 {
		return dst
	}
	body := envelope.AppendNumbers(nil, h.inside.Seq())
	dst = envelope.AppendRecord(dst, envelope.Collect, body)
	// Only the last write to a value needs its answer, so a value's size cannot be multiplied.
	answered := make(map[verdict]bool, len(p.verdicts))
	for _, v := range slices.Backward(p.verdicts) {
		c, key := v.component, verdict{entity: v.entity, component: v.component}
		if c == nil || answered[key] {
			continue
		}
		answered[key] = true
		body = envelope.AppendNumbers(body[:0], v.write, uint64(v.entity), uint64(c.Entry.Number))
		if shown, hidden := h.inside.Shown(p.id, v.entity, c.Entry.Def); shown {
			value := (*store.World)(h.net.cfg.World).Table(c.Entry.Def).Value(v.entity.Index())
			for i := range c.Units {
				if with, err := c.Units[i].Append(append(body, byte(i)), value); err == nil && c.Units[i].Fields&hidden == 0 {
					body = with
				}
			}
		}
		dst = envelope.AppendRecord(dst, envelope.Verdict, body)
	}
	return dst
}
