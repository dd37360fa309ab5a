package inmemory

import (
	"slices"

	"github.com/facet/facet/internal/wire"
)

// Acknowledges reports whether a client's buffer says that it has applied a datagram, and not only
// that one has arrived.
func Acknowledges(buf []byte) bool {
	ranges, _ := wire.ParseAck(nil, buf)
	return slices.ContainsFunc(ranges, func(a wire.AckRange) bool { return a.Bits != 0 })
}
