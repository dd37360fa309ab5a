package quicport

import "time"

const (
	// maxPause is the longest that a packet waits in a busy listener's socket.
	maxPause = 4 * time.Millisecond
	// A pause is worth its delay if it gathers leastBatch packets. It ends by the time that mostBatch
	// are expected, which the smallest usual socket buffer holds.
	leastBatch, mostBatch = 4, 48
	// rateWindow is the time over which packets are counted.
	rateWindow = 100 * time.Millisecond
)

// readPause decides how long a listener lets packets gather before it reads again. Waking up costs a
// process more than handling a packet does, so a busy one wakes once for many.
type readPause struct {
	since   time.Time
	packets int
	length  time.Duration // 0: read each packet as it comes
}

// count notes packets that have been read.
func (p *readPause) count(now time.Time, packets int) {
	p.packets += packets
	elapsed := now.Sub(p.since)
	if elapsed < rateWindow {
		return
	}
	gap := elapsed / time.Duration(max(p.packets, 1))
	*p = readPause{since: now}
	if gap <= maxPause/leastBatch {
		p.length = min(mostBatch*gap, maxPause)
	}
}
