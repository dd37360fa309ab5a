package client

import (
	"slices"
)

// The most datagrams, and bytes of them, that wait for the stream. Beyond that the oldest go.
const maxEarly, maxEarlyBytes = 256, 1 << 20

// early holds copies of the datagrams that overtook the stream.
type early struct {
	list  [][]byte
	spare [][]byte
	bytes int
}

// add keeps a copy of buf, and drops the oldest copies if that would exceed a limit.
func (e *early) add(buf []byte) {
	for len(e.list) > 0 && (len(e.list) == maxEarly || e.bytes+len(buf) > maxEarlyBytes) {
		e.recycle(e.list[0])
		e.list = slices.Delete(e.list, 0, 1)
	}
	var room []byte
	if last := len(e.spare) - 1; last >= 0 {
		room = e.spare[last]
		e.spare = e.spare[:last]
	}
	e.list = append(e.list, append(room[:0], buf...))
	e.bytes += len(buf)
}

// recycle takes back the memory of a copy that is leaving the list.
func (e *early) recycle(buf []byte) {
	e.bytes -= len(buf)
	if cap(buf) <= maxEarlyBytes/maxEarly {
		e.spare = append(e.spare, buf)
	}
}

// receiveDatagram applies as much of the parsed datagram as it can at once, so that a stalled stream holds nothing
// up. It keeps a copy of a datagram that must be applied again later.
func (c *Client) receiveDatagram(buf []byte) {
	if c.last == 0 || c.interrupted || c.frame.Epoch != c.epoch || c.applyDatagram() {
		c.early.add(buf)
	}
}

// applyDatagram writes the values of the datagram in c.frame. It reports whether the datagram is ahead of the
// stream, and so must be applied again. A datagram is acknowledged only once it is not ahead, since an
// acknowledgement tells the server that the client has all of it.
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

// replayEarly applies the kept datagrams again after a reliable frame, and drops those that the stream has caught
// up with.
func (c *Client) replayEarly() {
	c.early.list = slices.DeleteFunc(c.early.list, func(buf []byte) bool {
		done := c.parse(buf) != nil || c.frame.Epoch != c.epoch || !c.applyDatagram()
		if done {
			c.early.recycle(buf)
		}
		return done
	})
}
