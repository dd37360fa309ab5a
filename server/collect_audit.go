package server

import (
	"bytes"

	"github.com/facet/facet/filter"
)

// audit encodes every shared value and reports those that differ from the last audit though
// nothing marked them, as after a write through a slice that Get returned.
func (bn *binder) audit() {
	for _, t := range bn.tracks.all[ownership+1:] {
		seen := make(map[uint32][]byte, len(t.audited))
		for row := range t.share.rows.All() {
			data, err := t.codec.Append(nil, t.table.Value(row))
			if err != nil {
				continue // reported when it is to be sent
			}
			if old, ok := t.audited[row]; ok && !t.fresh.Has(row) && !bytes.Equal(old, data) {
				bn.faults.report(t.describe(bn.world, row, ErrUnmarkedWrite))
			}
			seen[row] = data
		}
		t.audited = seen
	}
}

// yieldCopy yields a copy of buf, and spoils the copy afterwards, so that code which keeps a buffer fails at once.
func yieldCopy(yield func(filter.Player, []byte) bool, p filter.Player, buf []byte) bool {
	buf = bytes.Clone(buf)
	defer func() { copy(buf, bytes.Repeat([]byte{0xdd}, len(buf))) }()
	return yield(p, buf)
}
