package serverside

import (
	"math/bits"
	"reflect"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/wire"
)

// maxVerdicts bounds the writes that wait for their answer, as a paused player's do.
const maxVerdicts = 1 << 16

// Validator checks a write to one component, and may change the proposed value. An error drops the write.
type Validator func(from *Player, e ecs.Entity, proposed reflect.Value) error

// Validate adds a validator of a component.
func (s *Side) Validate(def *store.Def, fn Validator) (cancel func()) {
	return s.authority.validatorsOf(def).Add(fn)
}

// receiveWrite reports whether the record was well formed.
func (s *Side) receiveWrite(p *Player, body []byte) bool {
	a, r := &s.authority, wire.NewReader(body)
	w := write{number: r.Uvarint(), asOf: r.Uvarint(), entity: store.Entity(r.Uvarint())}
	component := r.Uvarint()
	w.units = r.Uvarint()
	if r.Err() != nil || component >= uint64(len(a.components)) {
		return false
	}
	w.component = a.components[component]
	if w.component == nil {
		s.counts.Writes++
		return true
	}
	if w.units == 0 || bits.Len64(w.units) > len(w.component.Units) {
		return false
	}
	var room [4][]byte
	data := room[:0]
	for unit := range w.written {
		data = append(data, unit.Read(&r))
	}
	if r.Finish() != nil {
		return false
	}
	refused, kept := a.judge(p, w, data)
	if !kept {
		s.counts.Writes++
	}
	p.await(verdict{write: w.number, entity: w.entity, component: w.component, written: w.units, refused: refused})
	return true
}

// await keeps a verdict for the player's next packet.
func (p *Player) await(v verdict) {
	p.verdicts = append(p.verdicts, v)
	if len(p.verdicts) > maxVerdicts && (v.write != 0 || !p.getsFrames()) {
		p.dismiss(session.TooSlow.With("too many writes were waiting for an answer"))
	}
}

// renewWrites has e's new owner, which may be nil, told of the coming collect. One that lost e and
// regained it since the last gets no frame for that, so its next write would seem to be from before.
func (s *Side) renewWrites(owner *Player, e ecs.Entity) {
	if owner != nil && owner.getsFrames() && len(owner.verdicts) == 0 && s.srv.Sees(owner.ID, e) {
		owner.verdicts = append(owner.verdicts, verdict{})
	}
}
