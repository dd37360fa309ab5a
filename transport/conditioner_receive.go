package transport

import "context"

// A Conditioner stops receiving from its Conn while it holds this much reliable
// traffic, so that a stalled application still pushes back on the sender.
const (
	maxReadAheadBytes    = 1 << 20
	maxReadAheadMessages = 1 << 14
)

// Receive implements [Conn].
func (c *Conditioner) Receive(ctx context.Context) (Message, error) {
	if c.takeTurn(ctx) {
		m, err := c.conn.Receive(ctx)
		direct := !c.isEngaged()
		if !direct && err == nil {
			c.arrive(parcel{Message: m}) // the conditions were set during the wait
		}
		<-c.turn
		if direct {
			return m, err
		}
	}
	data, datagram, err := c.inbox.Take(ctx)
	return Message{Data: data, Datagram: datagram}, err
}

// takeTurn reports whether the caller may receive straight from the wrapped
// Conn. Taking turns keeps the order when the pump takes over.
func (c *Conditioner) takeTurn(ctx context.Context) bool {
	select {
	case c.turn <- struct{}{}:
	default:
		select {
		case c.turn <- struct{}{}:
		case <-c.engaged:
			return false
		case <-ctx.Done():
			return false
		}
	}
	if c.isEngaged() {
		<-c.turn
		return false
	}
	return true
}

func (c *Conditioner) isEngaged() bool {
	select {
	case <-c.engaged:
		return true
	default:
		return false
	}
}

// pump receives ahead of the application, since a delay counts from when the
// message arrived and not from when it was asked for. It keeps the turn for good.
func (c *Conditioner) pump(ctx context.Context) {
	select {
	case c.turn <- struct{}{}:
	case <-ctx.Done():
		return
	}
	for ctx.Err() == nil {
		if c.readAheadFull() {
			select {
			case <-c.inbox.Taken():
			case <-ctx.Done():
			}
			continue
		}
		m, err := c.conn.Receive(ctx)
		c.arrive(parcel{Message: m, end: err})
		if err != nil {
			return
		}
	}
}

func (c *Conditioner) readAheadFull() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	messages, bytes := c.inbox.Held()
	return messages+c.in.stream.Len() >= maxReadAheadMessages || bytes+c.in.streamBytes >= maxReadAheadBytes
}

func (c *Conditioner) arrive(p parcel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closing != nil: // nobody will receive it
	case c.in.transparent():
		c.deliverIn(p)
	default:
		if !p.Datagram {
			c.trickle.overtake()
		}
		c.add(&c.in, p)
	}
}

// deliverIn passes a parcel that is due to the inbox. The caller holds c.mu.
func (c *Conditioner) deliverIn(p parcel) bool {
	if p.end == nil {
		c.inbox.Put(p.Data, p.Datagram)
		return true
	}
	c.err = p.end
	c.out.clear()
	c.inbox.End(p.end)
	return true
}
