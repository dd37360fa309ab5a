package transport

// Flush tells c that this tick has nothing more for it. A loop calls it once it has sent to every
// player, and facet.Net does.
//
// A Conn that gathers many players' messages into one batch supports this with a method Flush(),
// and sends the batch then instead of after a short wait. For any other, Flush does nothing.
func Flush(c Conn) {
	if f, ok := c.(interface{ Flush() }); ok {
		f.Flush()
	}
}
