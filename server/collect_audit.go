package server

import "bytes"

// audit encodes every shared value and reports those that differ from the last audit though
// nothing marked them, as after a write through a slice that Get returned.
func (s *Server) audit() {
	for _, t := range s.tracks.all[ownership+1:] {
		seen := make(map[uint32][]byte, len(t.audited))
		for row := range t.share.rows.All() {
			data, err := t.codec.Append(nil, t.table.Value(row))
			if err != nil {
				continue // reported when it is to be sent
			}
			if old, ok := t.audited[row]; ok && !t.fresh.Has(row) && !bytes.Equal(old, data) {
				s.report(s.describe(t, row, ErrUnmarkedWrite))
			}
			seen[row] = data
		}
		t.audited = seen
	}
}
