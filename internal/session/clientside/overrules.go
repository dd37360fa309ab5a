package clientside

import (
	"math/bits"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
)

// overrule names the units of a verdict that beat the writes under way: those that the server has
// written itself, and those that it has refused.
type overrule struct {
	written, refused uint64
	heardAt          []uint64 // for each written unit, the first collect that could tell of the server's write
}

func readOverrule(body []byte) overrule {
	r := wire.NewReader(body)
	o := overrule{written: r.Uvarint(), refused: r.Uvarint()}
	for range bits.OnesCount64(o.written) {
		o.heardAt = append(o.heardAt, r.Uvarint())
	}
	return o
}

// wroteAfter reports whether the server has written a unit since a collect.
func (o overrule) wroteAfter(unit int, seq uint64) bool {
	bit := uint64(1) << unit
	return o.written&bit != 0 && seq < o.heardAt[bits.OnesCount64(o.written&(bit-1))]
}

// flushBeforeOverrules sends the writes that some records may undo, while those writes still bear the
// collect that they were made after. The server then judges each of them, so no good one is lost.
func (w *writer) flushBeforeOverrules(records envelope.Records) {
	for kind := range records.Every() {
		if kind == envelope.Overrule {
			_ = w.flush() // the next flush tries again
			return
		}
	}
}
