package envelope

import (
	"strings"

	"github.com/facet/facet/internal/wire"
)

// MaxText is the most bytes of a reason that are sent.
const MaxText = 16 << 10

// Goodbye is a server's last message: a refusal, a kick, a shutdown or a redirect.
type Goodbye struct {
	Reason                  uint8
	Text                    string
	Addr, Fingerprint, Room string // of a redirect
	Value                   []byte // of a redirect: the next hello value
}

// Append appends the message.
func (g *Goodbye) Append(dst []byte) []byte {
	dst = wire.AppendBlob(append(dst, GoodbyeKind, g.Reason), Clip(g.Text))
	return wire.AppendBlob(wire.AppendBlob(wire.AppendBlob(wire.AppendBlob(dst, g.Addr), g.Fingerprint), g.Room), g.Value)
}

// Clip cuts text to MaxText bytes, between two characters.
func Clip(text string) string {
	if len(text) <= MaxText {
		return text
	}
	return strings.ToValidUTF8(text[:MaxText], "")
}

// ParseGoodbye returns a Goodbye that refers to msg. Later releases may add bytes at the end.
func ParseGoodbye(msg []byte) (Goodbye, error) {
	r := wire.NewReader(msg)
	if r.Byte() != GoodbyeKind {
		r.Fail("not a goodbye")
	}
	g := Goodbye{Reason: r.Byte(), Text: string(r.Blob())}
	g.Addr = string(r.Blob())
	g.Fingerprint = string(r.Blob())
	g.Room = string(r.Blob())
	g.Value = r.Blob()
	return g, r.Err()
}
