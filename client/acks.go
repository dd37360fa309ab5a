package client

import (
	"iter"

	"github.com/facet/facet/internal/wire"
)

// ackHistory is how far behind the newest datagram one can still be acknowledged.
const ackHistory = 1024

// acks remembers which of the latest numbered datagrams were applied.
type acks struct {
	applied     [ackHistory / 64]uint64 // a ring, by number
	newest      uint64
	oldest      uint64 // the lowest number that is yet to be acknowledged, or 0
	heard, told uint64 // the newest datagram that came ahead of the stream, and the last such one reported
	ranges      []wire.AckRange
	buf         []byte
}

// has reports whether datagram n was applied, and is recent enough to be remembered.
func (a *acks) has(n uint64) bool {
	return a.newest-n < ackHistory && a.applied[n%ackHistory/64]>>(n%64)&1 != 0
}

// hear records that datagram n has arrived ahead of the stream.
func (a *acks) hear(n uint64) { a.heard = max(a.heard, n) }

// due reports whether there is anything new to tell the server.
func (a *acks) due() bool { return a.oldest != 0 || a.heard > max(a.told, a.newest) }

// add records that datagram n has been applied in full.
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

// take returns the next acknowledgement to send. Each range also repeats the numbers just before its newest, which
// makes up for an acknowledgement that was lost.
func (a *acks) take() []byte {
	a.ranges = a.ranges[:0]
	if a.heard > max(a.told, a.newest) {
		a.ranges = append(a.ranges, wire.AckRange{Newest: a.heard})
		a.told = a.heard
	}
	for n := a.newest; a.oldest != 0 && n >= a.oldest && a.newest-n < ackHistory; {
		if !a.has(n) {
			n--
			continue
		}
		r := wire.AckRange{Newest: n}
		width := min(n, wire.AckWindow)
		for i := range width {
			if a.has(n - i) {
				r.Bits |= 1 << i
			}
		}
		a.ranges = append(a.ranges, r)
		n -= width
	}
	a.oldest = 0
	a.buf = wire.AppendAck(a.buf[:0], a.ranges)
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
