package server

import (
	"bytes"
	"fmt"

	"github.com/facet/facet/schema"
)

// takeWrites moves the rows written since the last rebind into the journal for the next
// CollectUpdates, and tells whatever cannot wait for that.
func (s *Server) takeWrites(t *track) {
	if !t.kept && s.roster.holders == 0 && t.placed > 0 { // only pages need to hear
		s.coder.rows = t.fresh.AppendMembers(s.coder.rows[:0])
		for _, row := range s.coder.rows {
			if g := t.places.Get(row).page; g != nil && g.acked {
				s.pager.touch(t, row, s.seq+1, false)
			}
		}
	} else if t.kept || s.roster.holders > 0 {
		changed := t.fresh[:0]
		for _, w := range t.fresh {
			changed = changed.AppendWord(w.Key, pickRows(w.Key, w.Bits, func(row uint32) bool { return s.takeWrite(t, row) }))
		}
		t.fresh = changed
	}
	if len(t.written) == 0 {
		t.written, t.fresh = t.fresh, t.written
	} else {
		t.written.Include(t.fresh, &s.coder.words)
	}
	t.fresh = t.fresh[:0]
}

// takeWrite reports whether the write counts.
func (s *Server) takeWrite(t *track, row uint32) bool {
	a := s.audiences.all[t.items.Get(row).now]
	if t.kept && a.id != 0 && t.share.rows.Has(row) {
		failed := t.history.At(row).Empty()
		if !s.keep(t, row) {
			return false
		}
		if failed {
			s.force(t, row) // some viewers have never had it
		}
		if t.codec.Layout.Size() < 0 && (byDatagram(a.mode) || t.tooLarge.Has(row)) &&
			(s.valueSize(t, row) <= s.datagramRoom(t, row)) != byDatagram(a.mode) {
			t.stale.Add(row)
		}
	}
	if a.mode == schema.Acked {
		s.pager.touch(t, row, s.seq+1, false)
	}
	if !unstamped(a.mode) {
		s.stamp(t, row)
	}
	return true
}

// unstamped reports whether a player who is holding need not hear of the writes in this mode.
func unstamped(mode schema.Mode) bool { return mode == schema.Once || mode == schema.Unreliable }

// keep encodes the value at row and reports whether there is something new to send. A value that
// fails has no history, and is left out of every section until it is written again.
func (s *Server) keep(t *track, row uint32) bool {
	history := t.history.At(row)
	data, err := t.codec.Append(s.coder.value[:0], t.table.Value(row))
	s.coder.value = data
	switch {
	case err != nil:
		history.Clear()
		s.pager.withdraw(t, row)
		s.report(s.describe(t, row, fmt.Errorf("%w: %w", ErrBadValue, err)))
		return false
	case t.subject.Fields != 0 && !history.Empty() && bytes.Equal(data, history.Newest()):
		// Sending it again would tell these viewers that a field hidden from them has changed.
		return false
	case !t.delta:
		history.Clear()
	case s.audiences.all[t.items.Get(row).now].mode == schema.Acked:
		history.Forget(s.pager.horizon())
	default:
		history.Forget(s.lastCollect)
	}
	history.Add(s.seq+1, data)
	return true
}

// forgetValue ends what is known of a value that is gone.
func (t *track) forgetValue(row uint32) {
	if t.kept && t.history.Page(row>>6) != nil {
		t.history.At(row).Release()
	}
	t.tooLarge.Remove(row)
}
