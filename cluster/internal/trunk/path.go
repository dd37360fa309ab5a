package trunk

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

const (
	// intakeSize is the bytes that all senders together may have on their way to one connection to the
	// bus. NATS drops a connection for which 64 MiB wait. The margin is for senders that overshoot by a
	// turn, or have yet to hear that their share has shrunk, and for heartbeats.
	intakeSize = 16 << 20
	// maxWindow is the largest share, and the window of each trunk to a peer that grants none.
	maxWindow = 2 << 20
	// firstWindow holds until the peer's first batch has come.
	firstWindow = 32 << 10
	// batchOverhead is what a batch counts for besides its records: its header, and NATS's.
	batchOverhead = 160
)

// An Intake shares out what may wait for one connection to the bus, among all who send to it. Its
// zero value is ready for use.
type Intake struct{ senders atomic.Int64 }

// share returns the window that each sender is granted. It is a power of two, so that it seldom changes.
func (in *Intake) share() int {
	halvings := bits.Len64(uint64(max(in.senders.Load(), 1) - 1))
	return min(max(intakeSize>>halvings, 1), maxWindow)
}

// A path is the flow control of all the trunks between an Endpoint and one peer. Each end grants the
// other a window, since only the receiver knows how many others are sending to it.
type path struct {
	pump *pump

	mu     sync.Mutex // taken after a trunk's and the Endpoint's, and before the pump's
	trunks map[*trunk]struct{}

	window   int
	perTrunk bool     // the peer grants nothing, and acknowledges each trunk on its own
	granted  bool     // the peer has granted a window
	inFlight int      // the sum of load.inFlight over the trunks
	waiting  []*trunk // for the window to open, in the order in which they found it shut

	unacked int // the sum of load.unacked over the trunks
}

// load is a trunk's part of its path's counts. The path's mutex guards it.
type load struct {
	flights  []flight // the oldest first
	inFlight int      // their costs
	waits    bool
	unacked  int // the costs of batches that have come, for which no ack has gone or is about to
}

// A flight is a batch of records that has been sent, and not acknowledged.
type flight struct {
	end  uint64 // the offset after it
	cost int
}

func newPath(p *pump) *path {
	return &path{pump: p, trunks: map[*trunk]struct{}{}, window: firstWindow}
}

func (p *path) join(t *trunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trunks[t] = struct{}{}
}

// leave removes a trunk from the path, and reports whether it was the last.
func (p *path) leave(t *trunk) (last bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.trunks, t)
	p.inFlight -= t.load.inFlight
	p.unacked -= t.load.unacked
	t.load = load{}
	p.wake()
	return len(p.trunks) == 0
}

// room returns the bytes that t may send. If there are none, t is flushed once there may be.
func (p *path) room(t *trunk) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	room := p.window - p.inFlight
	if p.perTrunk {
		room = p.window - t.load.inFlight
	}
	if room <= 0 && !t.load.waits {
		t.load.waits = true
		p.waiting = append(p.waiting, t)
	}
	return room
}

// sent counts a batch of t's, which acknowledges all that t has received. Its size bytes of records
// end at the offset end.
func (p *path) sent(t *trunk, size int, end uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unacked -= t.load.unacked
	t.load.unacked = 0
	if size > 0 {
		cost := size + batchOverhead
		t.load.flights = append(t.load.flights, flight{end, cost})
		t.load.inFlight += cost
		p.inFlight += cost
	}
}

// grant sets the window to what the peer has granted.
func (p *path) grant(window uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.window = int(min(max(window, 1), maxWindow))
	p.granted = true
}

// acknowledged handles the ack of a batch whose records have been read. A peer that grants at all
// does so in the first batch of every trunk.
func (p *path) acknowledged(t *trunk, ack uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.perTrunk = !p.granted
	if p.perTrunk {
		p.window = maxWindow
	}
	flights := t.load.flights
	for ; len(flights) > 0 && flights[0].end <= ack; flights = flights[1:] {
		t.load.inFlight -= flights[0].cost
		p.inFlight -= flights[0].cost
	}
	if len(flights) < len(t.load.flights) {
		t.load.flights = append(t.load.flights[:0], flights...)
	}
	p.wake()
}

// wake has the trunks that wait flushed, if any of them may send. The caller holds mu.
func (p *path) wake() {
	if len(p.waiting) == 0 || !p.perTrunk && p.inFlight >= p.window {
		return
	}
	for _, t := range p.waiting {
		t.load.waits = false
	}
	p.pump.rush(p.waiting...)
	clear(p.waiting)
	p.waiting = p.waiting[:0]
}

// received counts a batch with size bytes of records. Once a quarter of the peer's window has come,
// every trunk that owes an ack sends it.
func (p *path) received(t *trunk, size, window int) {
	if size == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	t.load.unacked += size + batchOverhead
	p.unacked += size + batchOverhead
	if p.unacked < window/4 {
		return
	}
	p.unacked = 0
	for t := range p.trunks {
		if t.load.unacked > 0 {
			t.load.unacked = 0
			p.pump.rush(t)
		}
	}
}
