package pace

import (
	"time"
)

const (
	// ReportEvery is how often a client reports while datagrams reach it.
	ReportEvery = 200 * time.Millisecond

	firstRate = 256 << 10 // bytes a second
	leastRate = 2 << 10
	mostRate  = 64 << 20

	// queueLimit is the delay above the link's least that counts as a queue rather than jitter.
	queueLimit = 60 * time.Millisecond
	// A cut leaves this share of what was arriving, and the rest of the link drains the queue.
	cutShare = 0.8
	// maxCuts in a row that do not shorten the delay show that it is not a queue of ours.
	maxCuts = 3
	// After a cut the rate grows by leastGain at a report, and ever faster once it is past what the
	// link carried then.
	leastGain, mostGain, gainGrowth = 0.02, 0.5, 1.3

	// The rate is halved when this many sends, over at least this long, have gone unreported.
	silentSends, silenceLimit = 8, time.Second
	// baseWindow is how long the least delay is remembered.
	baseWindow = 10 * time.Second
)

// Report is what a client says about the traffic that it has received.
type Report struct {
	Seq      uint64        // of the newest datagram that it has
	Held     time.Duration // how long the client had that datagram before it reported
	Received uint64        // bytes on this link, of both kinds
}

type send struct {
	seq uint64
	at  time.Time
}

// Allowance estimates how many bytes a second one link can carry. It watches delay and not loss. A carrier
// can queue datagrams for seconds without losing any, and a radio can lose some on a link that is not
// full.
type Allowance struct {
	rate, gain float64
	carried    float64 // what the link carried at the last cut
	wanted     bool    // the rate has held something back since the last report

	sends      [128]send // a ring
	next       int
	unreported int       // sends since the last report
	silentFrom time.Time // the first of them

	base      base
	last      Report
	lastAt    time.Time
	lastDelay time.Duration

	cuts       int // in a row, with no fall in the delay
	cutAt      time.Time
	cutDelay   time.Duration // at the first of them
	cutCarried float64       // what the link carried at the first of them
}

// Budget returns how many bytes of datagrams may be sent in one interval, in which the stream has already
// taken streamBytes. Datagrams keep at least a tenth of the rate, so that a busy stream does not silence
// them.
func (a *Allowance) Budget(now time.Time, interval time.Duration, streamBytes int) int {
	if a.rate == 0 {
		a.rate = firstRate
		a.gain = mostGain
	}
	if a.unreported >= silentSends && now.Sub(a.silentFrom) > silenceLimit+a.lastDelay {
		a.rate = max(a.rate/2, leastRate)
		a.unreported = 0
	}
	whole := a.rate * interval.Seconds()
	return int(max(whole-float64(streamBytes), whole/10, 1))
}

// Sent records a collect that gave the player datagrams, and whether it held some back.
func (a *Allowance) Sent(now time.Time, seq uint64, heldBack bool) {
	a.sends[a.next] = send{seq, now}
	a.next = (a.next + 1) % len(a.sends)
	a.unreported++
	if a.unreported == 1 {
		a.silentFrom = now
	}
	a.wanted = a.wanted || heldBack
}

// Report adjusts the rate. A false report can raise it only as far as the game has more to send,
// and costs only the player who made it.
func (a *Allowance) Report(now time.Time, r Report) {
	sentAt := a.sentAt(r.Seq)
	if sentAt.IsZero() || r.Seq <= a.last.Seq || r.Received < a.last.Received || !now.After(a.lastAt) {
		return
	}
	delay := max(now.Sub(sentAt)-r.Held, 0)
	least := a.base.least(now, delay)
	lasting := min(delay, a.lastDelay) // one late report is jitter
	switch {
	case delay-least <= queueLimit:
		a.grow()
	case lasting-least <= queueLimit:
	case sentAt.After(a.cutAt): // a report on an earlier send cannot show the effect of the last cut
		a.cut(now, lasting, float64(r.Received-a.last.Received)/now.Sub(a.lastAt).Seconds())
	}
	a.last = r
	a.lastAt = now
	a.lastDelay = delay
	a.unreported = 0
	a.wanted = false
}

// grow raises the rate after a report that shows no queue.
func (a *Allowance) grow() {
	if a.wanted || a.rate < firstRate {
		a.rate = min(a.rate*(1+a.gain), mostRate)
	}
	a.cuts = 0
	if a.rate > a.carried {
		a.gain = min(a.gain*gainGrowth, mostGain)
	}
}

// cut lowers the rate after a report that shows a queue. While there is a queue, what arrives is all that
// the link carries, so the rate goes below that.
func (a *Allowance) cut(now time.Time, delay time.Duration, carried float64) {
	switch {
	case a.cuts > 0 && delay < a.cutDelay-queueLimit/2: // the queue is draining, so no further cut is needed
		a.cutDelay = delay
		a.cutAt = now
		a.cuts = 1
		return
	case a.cuts == maxCuts: // cuts have not helped, so the route itself has become longer
		a.base = base{now, delay, delay}
		a.rate = max(a.rate, min(a.cutCarried, mostRate))
		a.gain = mostGain
		a.cuts = 0
		return
	case a.cuts == 0:
		a.cutDelay = delay
		a.cutCarried = carried
	}
	a.rate = max(min(a.rate, carried)*cutShare, leastRate)
	a.gain = leastGain
	a.carried = carried
	a.cutAt = now
	a.cuts++
}

// sentAt returns when a collect was sent, or the zero time for one that was not. One that has left
// the ring is at least as old as the ring.
func (a *Allowance) sentAt(seq uint64) time.Time {
	if oldest := a.sends[a.next]; seq < oldest.seq {
		return oldest.at
	}
	for _, s := range a.sends {
		if s.seq == seq {
			return s.at
		}
	}
	return time.Time{}
}
