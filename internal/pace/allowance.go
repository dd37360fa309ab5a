package pace

import (
	"math"
	"time"
)

const (
	// ReportEvery is how often a client reports while datagrams reach it.
	ReportEvery = 200 * time.Millisecond

	firstRate = 256 << 10 // bytes a second
	leastRate = 2 << 10
	mostRate  = 64 << 20
	// queueLimit is the delay above the link's least that counts as a queue rather than jitter.
	queueLimit = 100 * time.Millisecond
	// silenceLimit is how long datagrams may go unreported before the rate is halved.
	silenceLimit = time.Second
	// baseWindow is how long the least delay is remembered, so that a longer route is no queue for ever.
	baseWindow = 5 * time.Second
)

// Report is what a client says of its downstream.
type Report struct {
	Seq      uint64        // of the newest datagram that it has
	Held     time.Duration // since that came
	Received uint64        // bytes on this link, of both kinds
}

type send struct {
	seq uint64
	at  time.Time
}

// Allowance follows the bytes a second that one link carries. It watches delay, because a carrier
// queues datagrams for seconds without any loss to show for it, and because loss alone may be a
// radio's and no sign of a full link.
type Allowance struct {
	rate     float64
	cautious bool // it has met a queue, and so grows slowly
	wanted   bool // the rate has held something back since the last report

	sends   [128]send // a ring
	count   int
	waiting time.Time // of the first send that no report has followed

	least, older time.Duration // the least delay of this window and of the one before
	window       time.Time
	last         Report
	lastAt       time.Time
	carried      float64 // bytes a second, smoothed
	calmUntil    time.Time
}

// Budget returns the datagram bytes for one interval, in which the stream has taken some already.
// Datagrams keep a tenth, so that a busy stream does not silence them.
func (a *Allowance) Budget(now time.Time, interval time.Duration, streamBytes int) int {
	if a.rate == 0 {
		a.rate = firstRate
	}
	if !a.waiting.IsZero() && now.Sub(a.waiting) > silenceLimit+a.older {
		a.rate, a.waiting = max(a.rate/2, leastRate), now
	}
	whole := a.rate * interval.Seconds()
	return int(max(whole-float64(streamBytes), whole/10, 1))
}

// Sent records a collect that gave the player datagrams, or held some back.
func (a *Allowance) Sent(now time.Time, seq uint64, heldBack bool) {
	a.sends[a.count] = send{seq, now}
	a.count = (a.count + 1) % len(a.sends)
	if a.wanted = a.wanted || heldBack; a.waiting.IsZero() {
		a.waiting = now
	}
}

// Report adjusts the rate. A false report can raise it only while the game has more to send, and
// costs only the player who made it.
func (a *Allowance) Report(now time.Time, r Report) {
	if r.Seq <= a.last.Seq || r.Received < a.last.Received {
		return
	}
	delay := a.delayOf(now, r)
	if elapsed := now.Sub(a.lastAt); !a.lastAt.IsZero() && elapsed > 0 {
		sample := float64(r.Received-a.last.Received) / elapsed.Seconds()
		if a.carried == 0 {
			a.carried = sample
		}
		a.carried += (sample - a.carried) / 2
	}
	switch queue := delay - a.base(now, delay); {
	case queue > queueLimit && a.carried > 0 && now.After(a.calmUntil):
		// What arrives through a queue is what the link carries. Stay under it until it has drained.
		a.rate, a.cautious = max(min(a.rate*0.9, a.carried*0.8), a.rate/4, leastRate), true
		a.calmUntil = now.Add(min(delay, silenceLimit))
	case queue > queueLimit/2 || !a.wanted:
	case a.cautious:
		a.rate = min(a.rate*1.06+256, mostRate)
	default:
		a.rate = min(a.rate*1.5, mostRate)
	}
	a.last, a.lastAt, a.waiting, a.wanted = r, now, time.Time{}, false
}

// delayOf returns the round trip of the reported datagram. One that has left the ring is at least
// as old as the ring.
func (a *Allowance) delayOf(now time.Time, r Report) time.Duration {
	at := a.sends[a.count].at
	for _, s := range a.sends {
		if s.seq == r.Seq {
			at = s.at
		}
	}
	if at.IsZero() {
		return a.least
	}
	return max(now.Sub(at)-r.Held, 0)
}

func (a *Allowance) base(now time.Time, delay time.Duration) time.Duration {
	switch {
	case a.window.IsZero():
		a.window, a.least, a.older = now, delay, delay
	case now.Sub(a.window) > baseWindow:
		a.window, a.least, a.older = now, math.MaxInt64, a.least
	}
	a.least = min(a.least, delay)
	return min(a.least, a.older)
}
