package webtransport

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall/js"
	"time"

	"github.com/facet/facet/internal/carrier/jsapi"
	"github.com/facet/facet/transport"
)

// causeTimeout is how long a failed call waits to learn whether its session has ended.
const causeTimeout = 100 * time.Millisecond

var errSessionEnded = errors.New("the session has ended")

// A carrier is the browser's WebTransport as a framed.Carrier. It reads only when framed.Conn asks,
// and waits for its writes, so the browser's own flow control bounds what the browser holds.
type carrier struct {
	session js.Value
	addr    string

	// life ends with the session, and so ends every wait for a promise. A browser need not settle
	// those that are then pending, and Firefox does not settle a datagram's read.
	life    context.Context
	endLife context.CancelCauseFunc

	in, datagramsIn   js.Value // readers; in is undefined until the peer first writes
	out, datagramsOut js.Value // writers
	unread            []byte

	sent, received atomic.Uint64
}

func newCarrier(session js.Value, addr string) *carrier {
	c := &carrier{session: session, addr: addr}
	c.life, c.endLife = context.WithCancelCause(context.Background())
	go func() {
		_, _ = jsapi.Await(c.life, session.Get("closed")) // ended reports how it closed
		c.endLife(errSessionEnded)
	}()
	return c
}

// await returns the connection's error if the promise is rejected, or outlasts the session.
func (c *carrier) await(promise js.Value) (js.Value, error) {
	value, err := jsapi.Await(c.life, promise)
	if err != nil {
		err = c.ended(err)
	}
	return value, err
}

// ended returns the peer's close if the session had one, and otherwise a loss by this cause.
func (c *carrier) ended(cause error) error {
	ctx, cancel := context.WithTimeout(context.Background(), causeTimeout)
	defer cancel()
	info, err := jsapi.Await(ctx, c.session.Get("closed"))
	if err != nil || info.Get("closeCode").IsUndefined() {
		return lost(cause)
	}
	closed := transport.NewCloseError(uint32(info.Get("closeCode").Float()), info.Get("reason").String())
	closed.Remote = true
	return closed
}

// next returns a reader's next value. No reader ends before its session does.
func (c *carrier) next(reader js.Value) (js.Value, error) {
	result, err := c.await(reader.Call("read"))
	switch {
	case err != nil:
		return result, err
	case result.Get("done").Bool():
		return result, c.ended(errStreamEnded)
	}
	return result.Get("value"), nil
}

func (c *carrier) nextBytes(reader js.Value) ([]byte, error) {
	array, err := c.next(reader)
	if err != nil {
		return nil, err
	}
	p := jsapi.Bytes(array)
	c.received.Add(uint64(len(p)))
	return p, nil
}

func (c *carrier) Read(p []byte) (n int, err error) {
	if c.in.IsUndefined() {
		stream, err := c.next(c.session.Get("incomingUnidirectionalStreams").Call("getReader"))
		if err != nil {
			return 0, err
		}
		c.in = stream.Call("getReader")
	}
	for len(c.unread) == 0 {
		if c.unread, err = c.nextBytes(c.in); err != nil {
			return 0, err
		}
	}
	n = copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *carrier) Write(p []byte) (int, error) {
	if _, err := c.await(c.out.Call("write", jsapi.Array(p))); err != nil {
		return 0, err
	}
	c.sent.Add(uint64(len(p)))
	return len(p), nil
}

// TryWrite declines, since only a write's promise says that the browser has room.
func (c *carrier) TryWrite([]byte) bool { return false }

func (c *carrier) SendDatagram(p []byte) error {
	if room := c.datagramsOut.Get("desiredSize"); room.IsNull() || room.Float() <= 0 {
		if _, err := c.await(c.datagramsOut.Get("ready")); err != nil {
			return err
		}
	}
	c.datagramsOut.Call("write", jsapi.Array(p)).Call("catch", jsapi.Ignore) // the readers report the end
	c.sent.Add(uint64(len(p)))
	return nil
}

func (c *carrier) ReceiveDatagram() ([]byte, error) { return c.nextBytes(c.datagramsIn) }

func (c *carrier) Abort(code uint32, reason string) {
	c.session.Call("close", object{"closeCode": code, "reason": reason})
	c.endLife(errSessionEnded)
}

func (c *carrier) Peer() transport.Peer { return transport.Peer{Addr: c.addr} }

// Stats counts the bytes given to and taken from the browser.
func (c *carrier) Stats() transport.Stats {
	return transport.Stats{BytesSent: c.sent.Load(), BytesReceived: c.received.Load()}
}
