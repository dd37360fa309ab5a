package transport

import "time"

// addProgress takes the wrapped Conn's stats, and returns them with the progress
// of the stream as it is seen through the simulated network. It needs c.mu.
func (c *Conditioner) addProgress(s Stats) Stats {
	now := time.Now()
	s.StreamSent += c.out.progress(now) // the wrapped Conn gets only what has crossed
	s.StreamReceived = c.in.progress(now) + c.trickle.progress(now, s.StreamReceived, &c.in)
	return s
}

// A trickle follows the bytes that the wrapped Conn has received and the incoming
// line knows nothing of: those that bypass it, and those of a message that is not
// yet whole. Without it, a real network that is slow would look stalled.
type trickle struct {
	seen    uint64 // the wrapped Conn's StreamReceived when it was last sampled
	crossed uint64

	// One sample at a time crosses the simulated network.
	crossing uint64
	due      time.Time

	overtaken bool // the bytes since the last sample are on the line, which counts them itself
}

// overtake notes that a whole message has entered the line.
func (t *trickle) overtake() { t.overtaken = true }

// progress takes the wrapped Conn's StreamReceived, and returns how many bytes have crossed.
func (t *trickle) progress(now time.Time, received uint64, line *delayLine) uint64 {
	fresh := received - t.seen
	switch {
	case t.overtaken || line.stream.Len() > 0 || line.Loss == 1:
		t.crossing = 0
	case line.transparent():
		t.crossed += t.crossing + fresh
		t.crossing = 0
	case t.crossing > 0 && now.Before(t.due):
		return t.crossed
	default:
		t.crossed += t.crossing
		t.crossing = fresh
		t.due = now.Add(line.Latency + line.Jitter + line.transmission(int(fresh)))
	}
	t.seen = received
	t.overtaken = false
	return t.crossed
}
