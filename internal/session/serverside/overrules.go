package serverside

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/schema/writable"
	"github.com/facet/facet/schema"
)

// ledger finds the server's own writes to one writable component. Such a write overrules those that
// players made before they heard of it. The ledger compares encodings unit by unit, so a server that
// writes one field leaves the players the others.
type ledger struct {
	component *writable.Component
	table     store.Table
	values    bitset.Paged[ledgerValue] // by entity index
	changed   bitset.Marks
	untold    bitset.Marks // the values that may have untold units
	words     bitset.Sparse
	buf       []byte
}

type ledgerValue struct {
	entity  store.Entity
	units   []ledgerUnit
	removed bool   // the entity has lost the component, so a value that comes back is a write
	untold  uint64 // the units that the server has written since the last collect of the stream
}

type ledgerUnit struct {
	data []byte
	// heardAt is the first collect that can tell of the server's last write, or 0 if it has made none.
	heardAt uint64
}

// newLedger returns nil for a component whose changes players are never sent.
func newLedger(w *store.World, c *writable.Component) *ledger {
	if c == nil || c.Entry.Mode == schema.Once {
		return nil
	}
	l := &ledger{component: c, table: w.Table(c.Entry.Def)}
	l.Changed(l.table.Rows(), l.table.Rows().Held(), nil)
	w.Watch(l)
	return l
}

// Changed implements store.Watcher.
func (l *ledger) Changed(rows *store.Rows, written, reshaped bitset.Sparse) {
	if rows != l.table.Rows() {
		return
	}
	for _, word := range written {
		l.changed.AddWord(word)
	}
	for _, word := range reshaped {
		l.changed.AddWord(word)
	}
}

// Deleting implements store.Watcher.
func (l *ledger) Deleting([]store.Entity) {}

// allUnits is a mask of every unit that a component may have.
const allUnits = ^uint64(0)

// record notes the present encodings of some units of e's value, which exists, and returns those that
// have changed. A value that is new has not changed.
func (l *ledger) record(e store.Entity, units uint64) (changed uint64) {
	v := l.values.At(e.Index())
	isNew := v.entity != e
	if isNew {
		v.entity = e
		v.untold = 0
		v.removed = false
		v.units = bitset.Extend(v.units, len(l.component.Units))
	}
	back := v.removed
	v.removed = false
	for i := range v.units {
		if !isNew && !back && units&(1<<i) == 0 {
			continue
		}
		u := &v.units[i]
		l.buf, _ = l.component.Units[i].Append(l.buf[:0], l.table.Value(e.Index())) // the collect reports a failure
		if isNew {
			u.heardAt = 0
		} else if back || !bytes.Equal(l.buf, u.data) {
			changed |= 1 << i
		}
		u.data = append(u.data[:0], l.buf...)
	}
	return changed
}

// overrule notes that the server has written some units of a recorded value, since the collect seq.
func (l *ledger) overrule(e store.Entity, units, seq uint64) {
	v := l.values.At(e.Index())
	for i := range v.units {
		if units&(1<<i) != 0 {
			v.units[i].heardAt = seq + 1
			v.untold |= 1 << i
			l.untold.Add(e.Index())
		}
	}
}

// outdated returns the units of a write that the server had written without its player knowing.
func (l *ledger) outdated(w write, seq uint64) (units uint64) {
	l.overrule(w.entity, l.record(w.entity, w.units), seq)
	for i, u := range l.values.At(w.entity.Index()).units {
		if w.asOf < u.heardAt {
			units |= 1 << i
		}
	}
	return units & w.units
}

// overruleMoved counts e's values of the moved components as written by the server, changed or not.
// It passes over one that has a writer who may not hear of the teleport, and would learn of it so.
func (s *Side) overruleMoved(e store.Entity, moved []*store.Def, may func(filter.Player) bool) {
	a := &s.authority
	for _, l := range a.ledgers {
		if l == nil || l.values.Get(e.Index()).entity != e || !slices.Contains(moved, l.component.Entry.Def) {
			continue
		}
		open := slices.ContainsFunc(l.component.Units, func(u writable.Unit) bool { return u.Writers != spec.OwnerWrites })
		wouldLearn := func(p *Player) bool {
			writes := open || p.ID == s.srv.Owner(ecs.Entity(e))
			return writes && a.shownUnits(p.ID, verdict{entity: e, component: l.component}) != 0 && !may(p.ID)
		}
		if !slices.ContainsFunc(s.players, wouldLearn) {
			l.overrule(e, allUnits, a.inside.Seq())
		}
	}
}

// findOwnWrites runs before each send, since a datagram too can be the first to tell of a write.
func (a *authority) findOwnWrites() {
	for _, l := range a.ledgers {
		if l == nil {
			continue
		}
		l.table.Rows().Flush()
		l.words = l.changed.Drain(l.words[:0])
		for row := range l.words.All() {
			if l.table.Rows().Has(row) {
				e := a.world.At(row)
				l.overrule(e, l.record(e, allUnits), a.inside.Seq())
			} else {
				l.values.At(row).removed = true
			}
		}
	}
}

// publishOverrules has the coming collect tell of the server's own writes, to those who may write the same.
func (s *Side) publishOverrules() {
	for _, l := range s.authority.ledgers {
		if l == nil {
			continue
		}
		l.words = l.untold.Drain(l.words[:0])
		for row := range l.words.All() {
			if v := l.values.At(row); v.untold != 0 && !v.removed {
				s.tellWriters(verdict{entity: v.entity, component: l.component, overruled: v.untold})
				v.untold = 0
			}
		}
	}
}

// appendOverrule appends the body of the record that goes before a verdict on a value that is shown.
func (a *authority) appendOverrule(body []byte, v verdict, overruled, refused uint64) []byte {
	body = envelope.AppendNumbers(body, overruled, refused)
	for set := overruled; set != 0; set &= set - 1 {
		units := a.ledgers[v.component.Entry.Number].values.Get(v.entity.Index()).units
		body = envelope.AppendNumbers(body, units[bits.TrailingZeros64(set)].heardAt)
	}
	return body
}

func (s *Side) tellWriters(v verdict) {
	owner := s.byID[s.srv.Owner(ecs.Entity(v.entity))]
	if owner != nil {
		s.tellWriter(owner, v)
	}
	for i, unit := range v.component.Units {
		if unit.Writers == spec.OwnerWrites {
			v.overruled &^= 1 << i
		}
	}
	if v.overruled == 0 {
		return
	}
	for _, p := range s.players {
		if p != owner && p.getsFrames() {
			s.tellWriter(p, v)
		}
	}
}

func (s *Side) tellWriter(p *Player, v verdict) {
	v.overruled &= s.authority.shownUnits(p.ID, v)
	if v.overruled == 0 || !p.link.Open() || !p.able.Has(envelope.Overruling) {
		return
	}
	if !p.getsFrames() { // its verdicts wait, so a value must not add one at every send
		same := func(old verdict) bool { return old.entity == v.entity && old.component == v.component }
		if i := slices.IndexFunc(p.verdicts, same); i >= 0 {
			p.verdicts[i].overruled |= v.overruled
			return
		}
	}
	p.await(v)
}
