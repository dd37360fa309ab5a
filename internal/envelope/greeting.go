package envelope

import (
	"math"
	"time"

	"github.com/facet/facet/internal/wire"
)

// Greeting is the body of a Welcome.
type Greeting struct {
	Player               uint32
	Resumed              bool
	Token                Token
	GraceMillis          uint32
	IdleMillis           uint32
	Tick, Send, Datagram uint32 // rates
	Handshake            []byte // for a tool
}

// Millis returns a positive duration as a Greeting holds it: from 1 ms to about 49 days.
func Millis(d time.Duration) uint32 { return uint32(min(max(d.Milliseconds(), 1), math.MaxUint32)) }

// MaxRate is the most ticks or sends in a second.
const MaxRate = 1000

// Append appends the body.
func (g *Greeting) Append(dst []byte) []byte {
	var resumed uint64
	if g.Resumed {
		resumed = 1
	}
	dst = AppendNumbers(dst, uint64(g.Player), resumed, uint64(g.GraceMillis), uint64(g.IdleMillis))
	dst = AppendNumbers(dst, uint64(g.Tick), uint64(g.Send), uint64(g.Datagram))
	return append(append(dst, g.Token[:]...), g.Handshake...)
}

// ParseGreeting returns a Greeting that refers to body.
func ParseGreeting(body []byte) (Greeting, error) {
	r := wire.NewReader(body)
	g := Greeting{Player: r.Uint32(), Resumed: r.Uvarint() == 1, GraceMillis: r.Uint32(), IdleMillis: r.Uint32()}
	g.Tick = r.Uint32()
	g.Send = r.Uint32()
	g.Datagram = r.Uint32()
	copy(g.Token[:], r.Bytes(len(g.Token)))
	g.Handshake = r.Rest()
	if min(g.Player, g.IdleMillis, g.Send, g.Datagram) == 0 || g.Tick > MaxRate || max(g.Send, g.Datagram) > g.Tick {
		r.Fail("no player, no idle time-out, or rates out of range")
	}
	return g, r.Err()
}
