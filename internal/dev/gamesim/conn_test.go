package gamesim

import (
	"context"
	"slices"
	"sync"

	"github.com/facet/facet/transport"
)

// maxBacklog is a lane's limit, for one message and for all that wait.
const maxBacklog = 64 << 20

// conn is one end of a link. It implements transport.Conn.
type conn struct {
	mu      *sync.Mutex
	in, out *lane
	peer    string
}

func (c *conn) Send(msg []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.in.ended != nil:
		return c.in.ended
	case c.out.queued+len(msg) > maxBacklog:
		return transport.ErrBacklog
	}
	c.out.sendStream(parcel{Message: transport.Message{Data: slices.Clone(msg)}})
	return nil
}

func (c *conn) SendDatagram(msg []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.in.ended != nil {
		return c.in.ended
	}
	if err := transport.CheckDatagram(len(msg)); err != nil {
		return err
	}
	c.out.sendDatagram(slices.Clone(msg))
	return nil
}

func (c *conn) Receive(ctx context.Context) (transport.Message, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.in.inbox) == 0 {
		if c.in.ended != nil {
			return transport.Message{}, c.in.ended
		}
		if err := ctx.Err(); err != nil {
			return transport.Message{}, err
		}
		c.await(ctx)
	}
	msg := c.in.inbox[0]
	c.in.inbox = c.in.inbox[1:]
	return msg, nil
}

// await lets go of the mutex until something may have arrived, or ctx ends.
func (c *conn) await(ctx context.Context) {
	c.in.waiting = true
	c.mu.Unlock()
	select {
	case <-c.in.wake:
	case <-ctx.Done():
	}
	c.mu.Lock()
	c.in.waiting = false
}

func (c *conn) Close(code uint32, reason string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.in.ended == nil {
		c.out.sendStream(parcel{closing: &transport.CloseError{Code: code, Reason: reason, Remote: true}})
	}
	c.in.inbox = nil
	c.in.end(transport.NewCloseError(code, reason))
	return nil
}

func (c *conn) Peer() transport.Peer { return transport.Peer{Addr: c.peer} }

func (c *conn) Stats() transport.Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return transport.Stats{
		RTT:    2 * c.out.weather.Latency,
		Queued: c.out.queued - c.out.begun, Backlog: maxBacklog, MaxSend: maxBacklog, MaxDatagram: transport.MaxDatagram,
		BytesSent: c.out.carried, BytesReceived: c.in.carried,
		StreamSent: c.out.streamed, StreamReceived: c.in.streamed,
	}
}
