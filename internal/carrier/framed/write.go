package framed

import "github.com/facet/facet/internal/queue"

// HoldUntilFlush lets what is sent from here on wait for Flush or Close, so that it shares packets.
// Without this call, each message leaves as soon as it can.
func (c *Conn) HoldUntilFlush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held = true
}

// Flush supports transport.Flush.
func (c *Conn) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unflushed {
		c.wake.Notify()
	}
	c.held = false
	c.unflushed = false
}

// wakeWriter needs c.mu.
func (c *Conn) wakeWriter() {
	if c.held {
		c.unflushed = true
	} else {
		c.wake.Notify()
	}
}

// write feeds the carrier until the connection stops.
//
// One goroutine sends both kinds of message, so that a tick costs one wake-up
// and its message and datagram can share a packet. It never waits for the
// stream, which a peer can stall while still taking datagrams. It does wait in
// SendDatagram, but only while the connection can carry nothing at all. That wait is why Flush
// cannot call the carrier itself: quic-go has no way to ask whether a datagram would block.
func (c *Conn) write() error {
	for {
		ch, d, stopped := c.nextWork()
		if stopped {
			return nil
		}
		if ch != nil {
			c.writeChunk(ch)
		}
		if d != nil {
			err := c.carrier.SendDatagram(d.Data)
			d.Release()
			if err != nil {
				return err
			}
		}
		if ch == nil && d == nil {
			<-c.wake
		}
	}
}

func (c *Conn) nextWork() (ch *chunk, d *queue.Datagram, stopped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held && c.err == nil {
		c.unflushed = c.unflushed || c.mailbox.Len() > 0 || c.backlog.chunks.Len() > 0
		return nil, nil, false
	}
	d = c.mailbox.Pop()
	if d == nil && c.goodbye != nil { // the peer takes no datagram after the close frame
		c.backlog.push(appendClose(nil, c.goodbye), false)
		c.goodbye = nil
	}
	if !c.blocked {
		ch = c.backlog.pop()
	}
	return ch, d, c.isStopped
}

func (c *Conn) writeChunk(ch *chunk) {
	written := c.carrier.TryWrite(ch.data)
	c.mu.Lock()
	defer c.mu.Unlock()
	if written {
		c.backlog.done(ch)
		return
	}
	c.blocked = true
	c.workers.Add(1)
	go c.run(func() error { return c.writeBlocking(ch) })
}

// writeBlocking writes ch and then the rest of the backlog, waiting on the carrier as needed. Nothing else
// writes to the stream meanwhile.
func (c *Conn) writeBlocking(ch *chunk) error {
	for next := ch; next != nil; {
		_, err := c.carrier.Write(next.data)
		c.mu.Lock()
		if err != nil {
			c.backlog.drop(next)
			c.mu.Unlock()
			return err
		}
		c.backlog.done(next)
		next = c.backlog.pop()
		c.blocked = next != nil
		c.mu.Unlock()
	}
	return nil
}
