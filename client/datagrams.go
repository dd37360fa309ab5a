package client

import (
	"iter"
	"slices"

	"github.com/facet/facet/internal/wire"
)

// The most datagrams, and bytes of them, that wait for the stream. Beyond that the oldest go.
const maxEarly, maxEarlyBytes = 256, 1 << 20

// early holds copies of the datagrams that overtook the stream.
type early struct {
	list  [][]byte
	spare [][]byte
	bytes int
}

func (e *early) add(buf []byte) {
	for len(e.list) > 0 && (len(e.list) == maxEarly || e.bytes+len(buf) > maxEarlyBytes) {
		e.recycle(e.list[0])
		e.list = slices.Delete(e.list, 0, 1)
	}
	var room []byte
	if last := len(e.spare) - 1; last >= 0 {
		room, e.spare = e.spare[last], e.spare[:last]
	}
	e.list, e.bytes = append(e.list, append(room[:0], buf...)), e.bytes+len(buf)
}

func (e *early) recycle(buf []byte) {
	if e.bytes -= len(buf); cap(buf) <= maxEarlyBytes/maxEarly {
		e.spare = append(e.spare, buf)
	}
}

// receiveDatagram applies at once what it can, so that a stalled stream holds nothing up.
func (c *Client) receiveDatagram(buf []byte) {
	if c.last == 0 || c.frame.Epoch != c.epoch || c.applyDatagram() {
		c.early.add(buf)
	}
}

// applyDatagram reports whether the datagram is ahead of the stream, and must be applied again.
// Only then is it acknowledged, which tells the server that all of it has arrived.
func (c *Client) applyDatagram() (ahead bool) {
	f := &c.frame
	if f.Seq < c.first {
		return false
	}
	c.noteTick()
	complete := c.writeValues()
	if f.After > c.last {
		c.acks.hear(f.Number)
		return true
	}
	if complete && f.Number != 0 {
		c.acks.add(f.Number)
	}
	return false
}

func (c *Client) replayEarly() {
	c.early.list = slices.DeleteFunc(c.early.list, func(buf []byte) bool {
		done := c.parse(buf) != nil || c.frame.Epoch != c.epoch || !c.applyDatagram()
		if done {
			c.early.recycle(buf)
		}
		return done
	})
}

// ackHistory is how far behind the newest datagram one can still be acknowledged.
const ackHistory = 1024

// acks remembers which of the latest numbered datagrams were applied.
type acks struct {
	applied     [ackHistory / 64]uint64 // a ring, by number
	newest      uint64
	oldest      uint64 // that is yet to be acknowledged, or 0
	heard, told uint64 // the newest that was ahead of the stream, and the last such one reported
	ranges      []wire.AckRange
	buf         []byte
}

func (a *acks) has(n uint64) bool {
	return a.newest-n < ackHistory && a.applied[n%ackHistory/64]>>(n%64)&1 != 0
}

func (a *acks) hear(n uint64) { a.heard = max(a.heard, n) }

func (a *acks) due() bool { return a.oldest != 0 || a.heard > max(a.told, a.newest) }

func (a *acks) add(n uint64) {
	if n > a.newest {
		for i := range min(n-a.newest, ackHistory) {
			a.applied[(n-i)%ackHistory/64] &^= 1 << ((n - i) % 64)
		}
		a.newest = n
	}
	if a.newest-n < ackHistory {
		a.applied[n%ackHistory/64] |= 1 << (n % 64)
		if a.oldest == 0 || n < a.oldest {
			a.oldest = n
		}
	}
}

// take returns the acknowledgement. Each range repeats the numbers before it, which makes up for
// a lost one.
func (a *acks) take() []byte {
	a.ranges = a.ranges[:0]
	if a.heard > max(a.told, a.newest) {
		a.ranges, a.told = append(a.ranges, wire.AckRange{Newest: a.heard}), a.heard
	}
	for n := a.newest; a.oldest != 0 && n >= a.oldest && a.newest-n < ackHistory; {
		if !a.has(n) {
			n--
			continue
		}
		r, width := wire.AckRange{Newest: n}, min(n, wire.AckWindow)
		for i := range width {
			if a.has(n - i) {
				r.Bits |= 1 << i
			}
		}
		a.ranges, n = append(a.ranges, r), n-width
	}
	a.oldest, a.buf = 0, wire.AppendAck(a.buf[:0], a.ranges)
	return a.buf
}

// CollectUpstream yields what the client has for the server's ApplyUpstream, and whether it needs
// the stream; otherwise send it as a datagram. Call it every tick if any value is acked. A buffer
// is read-only and valid until the loop's next step.
func (c *Client) CollectUpstream() iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		if c.acks.due() && !c.closed {
			yield(c.acks.take(), false)
		}
	}
}
