package transport

import "context"

// Linger waits until c, which has been closed, has finished flushing and has let
// go of its socket. A program calls it before it exits. The only error is ctx's.
//
// A Conn that flushes in the background supports this with a method
// Linger(context.Context) error. For any other, Linger returns at once.
func Linger(ctx context.Context, c Conn) error {
	if l, ok := c.(interface{ Linger(context.Context) error }); ok {
		return l.Linger(ctx)
	}
	return nil
}

// Flush tells c that this tick has nothing more for it, and does not wait. A loop
// calls it once it has sent to every player, and facet.Net does.
//
// A Conn that gathers many players' messages into one batch supports this with a
// method Flush(), and sends the batch then instead of after a short wait. For any
// other, Flush does nothing.
func Flush(c Conn) {
	if f, ok := c.(interface{ Flush() }); ok {
		f.Flush()
	}
}
