package wsmux

import "time"

const (
	// probeEvery is the least time between two probes, unless datagrams are pouring out.
	probeEvery = 100 * time.Millisecond
	// maxDelay is how much longer than the best round trip a probe may take before the connection
	// counts as behind.
	maxDelay = 200 * time.Millisecond
	// assumedRTT stands for the best round trip until one has been measured.
	assumedRTT = 300 * time.Millisecond
	// bestLasts is how long the best round trip stands, since a route may get longer.
	bestLasts = 30 * time.Second
	// maxUnconfirmed is how many bytes of datagrams may follow the last probe that was answered.
	maxUnconfirmed = 512 << 10
)

// A gauge tells whether the connection is behind. It keeps one probe in flight, which waits in every
// queue that a datagram would, those of kernels and proxies included.
type gauge struct {
	probes  uint64
	waiting bool // for the last probe's answer
	sentAt  time.Time

	unconfirmed int // bytes of datagrams since the last probe that was answered
	beforeProbe int // those of them that the probe in flight will confirm

	best, smoothed time.Duration
	bestAt         time.Time
}

// probe reports whether the message about to be sent is to be a probe.
func (g *gauge) probe(now time.Time) bool {
	if g.waiting || now.Sub(g.sentAt) < probeEvery && g.unconfirmed < maxUnconfirmed/4 {
		return false
	}
	g.probes++
	g.waiting = true
	g.sentAt = now
	g.beforeProbe = g.unconfirmed
	return true
}

// answer takes the number of probes that the peer has seen.
func (g *gauge) answer(now time.Time, seen uint64) {
	if !g.waiting || seen != g.probes {
		return
	}
	rtt := now.Sub(g.sentAt)
	g.waiting = false
	g.unconfirmed -= g.beforeProbe
	switch {
	case g.bestAt.IsZero():
		g.best = rtt
		g.bestAt = now
		g.smoothed = rtt
	case rtt <= g.best || now.Sub(g.bestAt) > bestLasts:
		// One slow answer must not hide the queue that it waited in.
		g.best = min(rtt, g.best+maxDelay/2)
		g.bestAt = now
	}
	g.smoothed += (rtt - g.smoothed) / 8
}

// admit reports whether a datagram may be sent now, and counts it if so.
func (g *gauge) admit(now time.Time, size int) bool {
	best := g.best
	if g.bestAt.IsZero() {
		best = assumedRTT
	}
	if g.waiting && (now.Sub(g.sentAt) > best+maxDelay || g.unconfirmed+size > maxUnconfirmed) {
		return false
	}
	g.unconfirmed += size
	return true
}
