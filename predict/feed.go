package predict

import (
	"bytes"
	"time"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
)

type fedInput struct {
	tick uint64
	data []byte
	lag  float64
	came time.Time
}

// feed is the server's buffer of one player's inputs.
type feed struct {
	ahead  []fedInput // a ring, by tick; nil until a packet is inside the window
	newest uint64
	lacks  envelope.Mask // the inputs that are not in the player's schema, and so not in its packets
	// skew is how many ticks before its own each input is used. It is 0 unless the player's clock
	// has run away from a slow server, and falls back as that clock does.
	skew uint64
	// applied is the tick of the last input that was used, values holds a pointer to it for each
	// channel, and lag is how far behind that tick the player's view was.
	applied uint64
	values  []any
	lag     float64

	slowest uint64
	early   int64
	wholeAt uint64 // the tick of the last send that held nothing back
}

// FromPlayer buffers a packet's inputs. The first that arrives for a tick stands.
func (t *serverHalf) FromPlayer(p filter.Player, body []byte) bool {
	r, now, window := wire.NewReader(body), t.now(), t.ring()/2
	newest := r.Uvarint()
	came := time.Now()
	var packet [maxRepeats]fedInput
	count := 0
	for ; r.Len() > 0 && count < maxRepeats; count++ {
		lag := r.Uint32()
		packet[count] = fedInput{tick: newest - uint64(count), lag: float64(lag>>1) / lagSteps, came: came}
		switch {
		case lag&1 == 0:
			packet[count].data = r.Blob()
		case count == 0:
			return false
		default:
			packet[count].data = packet[count-1].data
		}
	}
	if r.Finish() != nil || count == 0 || newest < uint64(count) || newest > maxTick {
		return false
	}
	f := t.feeds[p]
	if f == nil {
		f = &feed{wholeAt: now, lacks: t.game.LackedInputs(p)}
		t.feeds[p] = f
	}
	if newest > now+window+t.arrears.ticks(t, came) || newest+window < now {
		t.inputs.Refused++
		f.note(newest, int64(newest-now)) // an honest clock that is this far out must hear of it
		return true
	}
	if f.ahead == nil {
		f.ahead = make([]fedInput, window)
		f.values = make([]any, len(t.channels))
	}
	if newest > f.newest {
		// A gap is packets that were lost, whose inputs have now come that much later.
		gap := int64(min(newest-f.newest, uint64(count)))
		f.note(newest, int64(newest-now)-max(gap-margin, 0))
		f.newest = newest
	}
	if newest > now+f.skew+window {
		t.skipToNewest(f)
	}
	for _, in := range packet[:count] {
		switch at := &f.ahead[in.tick%window]; {
		case in.tick <= now+f.skew:
		case at.tick != in.tick:
			t.admit(f, at, in)
		case !bytes.Equal(at.data, in.data):
			t.inputs.Refused++
		}
	}
	return true
}

func (f *feed) note(tick uint64, early int64) {
	if f.slowest == 0 || early < f.early {
		f.slowest = tick
		f.early = early
	}
}

func (t *serverHalf) admit(f *feed, at *fedInput, in fedInput) {
	r, ok := &t.reader, len(in.data) <= maxInput
	*r = wire.NewReader(in.data)
	for i, c := range t.channels {
		ok = ok && (f.lacks.Has(i) || c.check(r))
	}
	if !ok || r.Len() > 0 {
		t.inputs.Refused++
		return
	}
	in.data = append(at.data[:0], in.data...)
	*at = in
}

// input returns that of a tick, or nil if it has not come.
func (f *feed) input(tick uint64) *fedInput {
	if in := &f.ahead[tick%uint64(len(f.ahead))]; in.tick == tick {
		return in
	}
	return nil
}

// take makes the input for the present tick the player's own.
func (t *serverHalf) take(f *feed) {
	if f.ahead == nil {
		return
	}
	now := t.now()
	in := f.input(now + f.skew)
	if f.skew > 0 && f.newest < now+max(f.skew+margin, t.inHand()) { // the player's clock is coming back, so the input waits a tick
		f.skew--
		in = nil
	}
	switch {
	case in != nil:
		t.reader = wire.NewReader(in.data)
		for _, c := range t.channels {
			c.load(f, &t.reader)
		}
		f.applied = now
		f.lag = max(in.lag-float64(f.skew), 0)
	case f.applied == 0:
		return
	default:
		t.inputs.Missed++
	}
	t.inputs.Due++
}

// Forget makes p's input the zero value again, so that a lost link does not leave it running.
func (t *serverHalf) Forget(p filter.Player) {
	delete(t.feeds, p)
	delete(t.sight.since, p)
}
