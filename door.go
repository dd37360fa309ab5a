package facet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// doorCounts is the refusals that happen away from the Net's goroutine.
type doorCounts struct{ joins, tokens, malformed atomic.Uint64 }

func (c *doorCounts) refuse(conn transport.Conn, why *Error) {
	c.joins.Add(1)
	switch why.Reason {
	case Malformed:
		c.malformed.Add(1)
	case BadToken:
		c.tokens.Add(1)
	}
	sayGoodbye(conn, envelope.Goodbye{Reason: uint8(why.Reason), Text: why.Text})
	_ = conn.Close(uint32(why.Reason), why.Text) // it may have ended already
}

// door takes connections from listeners, reads each one's hello, and hands it to a room's gate.
type door struct {
	find    func(room string) *gate
	report  func(error)
	counts  *doorCounts
	pending chan struct{}

	ctx       context.Context
	stop      context.CancelFunc
	workers   sync.WaitGroup
	listeners []transport.Listener
}

func newDoor(find func(room string) *gate, counts *doorCounts, report func(error)) *door {
	d := &door{find: find, report: report, counts: counts, pending: make(chan struct{}, maxPending)}
	d.ctx, d.stop = context.WithCancel(context.Background())
	return d
}

func checkListeners(listeners []transport.Listener) error {
	if len(listeners) == 0 || slices.Contains(listeners, nil) {
		return fmt.Errorf("%w: no listener, or a nil one", ErrMisuse)
	}
	return nil
}

func (d *door) listen(listeners []transport.Listener) {
	d.listeners = append(d.listeners, listeners...)
	for _, ln := range listeners {
		d.workers.Go(func() { d.serve(ln) })
	}
}

// close returns when the listeners have flushed.
func (d *door) close() {
	d.stop()
	d.workers.Wait()
	for _, ln := range d.listeners {
		d.workers.Go(func() { _ = ln.Close() }) // nothing is left to do about a failure
	}
	d.workers.Wait()
}

func (d *door) serve(ln transport.Listener) {
	for d.ctx.Err() == nil {
		conn, err := ln.Accept(d.ctx)
		if err != nil {
			if d.ctx.Err() == nil && !errors.Is(err, net.ErrClosed) {
				d.report(fmt.Errorf("facet: the listener on %v has stopped: %w", ln.Addr(), err))
			}
			return
		}
		select {
		case d.pending <- struct{}{}:
			d.workers.Go(func() {
				defer func() { <-d.pending }()
				d.greet(conn)
			})
		default:
			d.counts.refuse(conn, &Error{Reason: Busy})
		}
	}
}

func (d *door) greet(conn transport.Conn) {
	hello, why := d.readHello(conn)
	if why != nil {
		d.counts.refuse(conn, why)
	} else if room := d.find(hello.Room); room == nil {
		d.counts.refuse(conn, &Error{Reason: NoSuchRoom})
	} else if why := room.admit(d.ctx, conn, hello); why != nil {
		room.refused.refuse(conn, why)
	}
}

// maxHello is the bytes of the largest hello that can be right.
const maxHello = handshake.MaxSize + envelope.MaxValue + 1<<10

func (d *door) readHello(conn transport.Conn) (envelope.Hello, *Error) {
	ctx, cancel := context.WithTimeout(d.ctx, helloTimeout)
	defer cancel()
	msg, err := conn.Receive(ctx)
	var hello envelope.Hello
	switch {
	case d.ctx.Err() != nil:
		return hello, &Error{Reason: Shutdown}
	case err != nil:
		return hello, &Error{Malformed, "no hello came"}
	case msg.Datagram || len(msg.Data) > maxHello:
		return hello, &Error{Malformed, "the first message is not a hello, or is too large for one"}
	}
	switch hello, err = envelope.ParseHello(msg.Data); {
	case err != nil:
		return hello, &Error{Malformed, "the hello: " + err.Error()}
	case hello.Protocol != wire.Protocol:
		return hello, &Error{Mismatch, fmt.Sprintf("the server speaks protocol %d, and the client %d", wire.Protocol, hello.Protocol)}
	case !utf8.ValidString(hello.Name) || !utf8.ValidString(hello.Room):
		return hello, &Error{Malformed, "a name is not UTF-8"}
	}
	return hello, nil
}
