package predict

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/serverside"
	"github.com/facet/facet/internal/wire"
)

// stamp closes one send. Without it, silence about a value could mean unchanged or lost.
type stamp struct {
	tick uint64
	serverside.Sent
	applied  uint64 // the tick of the last input that the server applied
	received uint64 // of the newest that it has
	// The packet that was least early since the last stamp: its tick, or 0, and by how many ticks.
	slowest uint64
	early   int64
}

// AppendStamp appends p's stamp for this send.
func (t *serverHalf) AppendStamp(dst []byte, p filter.Player, sent serverside.Sent) []byte {
	s := stamp{tick: t.now(), Sent: sent}
	if f := t.feeds[p]; f != nil {
		s.applied = f.applied
		s.received = f.newest
		s.slowest = f.slowest
		s.early = f.early
		f.slowest = 0
		if sent.Whole || sent.Partial&envelope.AllOwn != 0 {
			f.wholeAt = s.tick
		}
	}
	count := uint64(s.Datagrams) << 1
	if s.Whole {
		count |= 1
	}
	dst = envelope.AppendNumbers(append(dst, envelope.StampRecord), s.tick, s.Seq, s.Seq-s.After, count)
	for _, tick := range [...]uint64{s.applied, s.received, s.slowest} {
		dst = binary.AppendVarint(dst, int64(tick-s.tick))
	}
	return binary.AppendVarint(dst, s.early)
}

// maxTick keeps a tick exact as a float64.
const maxTick = 1 << 52

func readStamp(r *wire.Reader) (s stamp) {
	s.tick = min(r.Uvarint(), maxTick)
	s.Seq = r.Uvarint()
	s.After = s.Seq - r.Uvarint()
	count := r.Uint32()
	s.Datagrams = int(count >> 1)
	s.Whole = count&1 != 0
	for _, tick := range [...]*uint64{&s.applied, &s.received, &s.slowest} {
		*tick = s.tick + uint64(r.Varint())
	}
	s.early = max(-maxEarly, min(r.Varint(), maxEarly))
	return s
}

const (
	maxEarly = 1 << 12
	// maxStamps bounds the stamps that wait for their state, and the whole ticks that are remembered.
	maxStamps = 64
	// maxCounted bounds the datagrams of one send that can be counted.
	maxCounted = 256
)

// tally is the datagrams of one collect that were applied before any later one.
type tally struct {
	seq   uint64
	count int
}

// stamps works out for which ticks the client has had all that the server sent.
type stamps struct {
	newest  uint64 // the newest tick heard of
	stamped bool
	backlog int64  // the ticks of input that the server had in hand at the newest stamp
	frame   uint64 // the sequence number of the last one applied
	tallies []tally
	sums    []uint32 // of the last tally's datagrams, so that a repeat is not counted
	waiting []stamp
	// The ticks as of which the client has had every value, and those for each bit of an envelope.Partial.
	// A whole tick is in all four.
	whole, unslowed, own, slowed tickList
}

// tickList is the latest of some ticks, ascending.
type tickList []uint64

func (l *tickList) add(tick uint64) {
	if _, known := slices.BinarySearch(*l, tick); !known {
		*l = appendBounded(*l, tick, maxStamps)
		slices.Sort(*l)
	}
}

// before returns the last of the ticks before this one, or 0.
func (l tickList) before(tick uint64) uint64 {
	if i, _ := slices.BinarySearch(l, tick); i > 0 {
		return l[i-1]
	}
	return 0
}

// appendBounded drops the oldest of a full list.
func appendBounded[T any](list []T, v T, most int) []T {
	if len(list) >= most {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, v)
}

// Applying implements clientside.Timeline.
func (t *clientHalf) Applying(buf []byte) { t.arriving = min(wire.PeekHeader(buf).Tick, maxTick) }

// Applied notes a frame or datagram that is now in View.
func (t *clientHalf) Applied(buf []byte) {
	t.alignWithJumps()
	t.arriving = 0
	for _, s := range t.smoothers {
		s.absorbAll()
	}
	s, h := &t.stamps, wire.PeekHeader(buf)
	s.newest = max(s.newest, min(h.Tick, maxTick))
	if h.Kind != wire.Datagram {
		s.frame = h.Seq
	} else {
		if n := len(s.tallies); n == 0 || h.Seq > s.tallies[n-1].seq {
			s.tallies = appendBounded(s.tallies, tally{seq: h.Seq}, maxStamps)
			s.sums = s.sums[:0]
		}
		last, sum := &s.tallies[len(s.tallies)-1], crc32.ChecksumIEEE(buf)
		if last.seq == h.Seq && len(s.sums) < maxCounted && !slices.Contains(s.sums, sum) {
			last.count++
			s.sums = append(s.sums, sum)
		}
	}
	s.settle()
}

func (t *clientHalf) receiveStamp(st stamp) {
	s := &t.stamps
	if st.tick >= s.newest && t.clock.started && st.received != 0 {
		// The stamp took as long to come as the input took to go, near enough.
		lead := (float64(t.clock.tick) - float64(st.tick) + float64(st.received) - float64(st.tick)) / 2
		lead += float64(t.inputEvery()-1) / 4 // for the inputs that were waiting for their packet
		t.counts.Lead += (lead - t.counts.Lead) / 4
		s.backlog = int64(st.received - st.tick)
	}
	s.newest = max(s.newest, st.tick)
	s.stamped = true
	t.confirmed = max(t.confirmed, st.received)
	t.clock.hear(t, st.slowest, st.early)
	st.Partial = t.takeIntervals(st)
	if st.Whole || st.Partial != 0 {
		s.waiting = appendBounded(s.waiting, st, maxStamps)
		s.settle()
	}
}

func (s *stamps) settle() {
	s.waiting = slices.DeleteFunc(s.waiting, func(st stamp) bool {
		if s.frame < st.After {
			return false
		}
		if st.Datagrams > 0 && !slices.Contains(s.tallies, tally{st.Seq, st.Datagrams}) {
			return len(s.tallies) > 0 && s.tallies[len(s.tallies)-1].seq > st.Seq // it can no longer be whole
		}
		s.noteArrived(st)
		return true
	})
}

// noteArrived notes that the client has had all that a stamp counts.
func (s *stamps) noteArrived(st stamp) {
	if st.Whole {
		s.whole.add(st.tick)
	}
	if st.Whole || st.Partial&envelope.AllUnslowed != 0 {
		s.unslowed.add(st.tick)
	}
	if st.Whole || st.Partial&envelope.AllOwn != 0 {
		s.own.add(st.tick)
	}
	if st.Whole || st.Partial&envelope.AllSlowed != 0 {
		s.slowed.add(st.tick)
	}
}

// restedBefore returns the last tick before this one as of which the client has had every value that
// is slowed, or every one that is not, or 0.
func (s *stamps) restedBefore(tick uint64, slowed bool) uint64 {
	if slowed {
		return s.slowed.before(tick)
	}
	return s.unslowed.before(tick)
}

// wholeBefore returns the last tick before this one whose state the client has had whole, or 0.
func (s *stamps) wholeBefore(tick uint64) uint64 { return s.whole.before(tick) }
