package clientside

import (
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
)

// overrule names the units of a verdict that beat the writes under way: those that the server has
// written itself, and those that it has refused.
type overrule struct{ written, refused uint64 }

func readOverrule(body []byte) overrule {
	r := wire.NewReader(body)
	return overrule{r.Uvarint(), r.Uvarint()}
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
