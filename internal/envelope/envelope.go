// Package envelope lays out what the game layer sends besides frames. docs/wire-net.md describes
// the bytes.
package envelope

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/facet/facet/internal/wire"
)

// The first byte of a message of the game layer. Hello and Goodbye keep their layout across
// protocol numbers, so that any two versions can tell each other why they do not match.
const (
	HelloKind = byte(wire.FirstGameKind) + iota
	GoodbyeKind
	PacketKind
)

// Limits of a Hello's fields, in bytes.
const (
	MaxName  = 128 // of a player or a room
	MaxValue = 16 << 10
)

// Token lets a client resume. The zero Token is none.
type Token [16]byte

// Hello is a client's first message.
type Hello struct {
	Protocol   uint32
	Room, Name string
	Value      []byte
	Token      Token
	Handshake  []byte // empty from a tool that asks for the server's
	Abilities  Abilities
}

const magic = "facet"

// Append appends the message.
func (h *Hello) Append(dst []byte) []byte {
	dst = binary.AppendUvarint(append(append(dst, HelloKind), magic...), uint64(h.Protocol))
	dst = wire.AppendBlob(wire.AppendBlob(wire.AppendBlob(dst, h.Room), h.Name), h.Value)
	dst = wire.AppendBlob(append(dst, h.Token[:]...), h.Handshake)
	return h.Abilities.Append(dst)
}

// ParseHello returns a Hello that refers to msg. Later releases may add bytes at the end.
func ParseHello(msg []byte) (Hello, error) {
	r := wire.NewReader(msg)
	if r.Byte() != HelloKind || string(r.Bytes(len(magic))) != magic {
		return Hello{}, errors.New("it is not a Facet hello")
	}
	h := Hello{Protocol: r.Uint32()}
	room := r.Blob()
	name := r.Blob()
	h.Value = r.Blob()
	if max(len(room), len(name)) > MaxName || len(h.Value) > MaxValue {
		return Hello{}, errors.New("a name is over 128 bytes, or the hello value over 16 KiB")
	}
	copy(h.Token[:], r.Bytes(len(h.Token)))
	h.Room = string(room)
	h.Name = string(name)
	h.Handshake = r.Blob()
	h.Abilities = Records(r.Rest()).Abilities()
	return h, r.Err()
}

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

// Kind says what a record of a packet holds.
type Kind uint8

// The kinds of record. A packet with none is a heartbeat.
const (
	Welcome  Kind = iota + 1 // down
	Joined                   // down: a player for the roster
	Left                     // down
	Frame                    // down: the reliable frame that the packet's other records follow
	Verdict                  // down: what became of a write
	Collect                  // down: the sequence number of the collect that the packet is as of
	Message                  // either way
	Request                  // either way
	Reply                    // either way
	Timeline                 // either way: package predict's stamps and inputs
	TokenAck                 // up
	Resync                   // up: asks for a full state
	Write                    // up
	Ack                      // up: for server.ApplyUpstream
	Report                   // up: how datagrams are arriving
)

// FirstOptional is the lowest kind of record that a reader skips if it does not know it. A later
// release can add those, and still play with this one.
const FirstOptional Kind = 128

// AppendRecord appends a record to a packet, or to records that will follow PacketKind.
func AppendRecord(dst []byte, kind Kind, body []byte) []byte {
	return wire.AppendBlob(append(dst, byte(kind)), body)
}

// Records is the checked contents of a packet.
type Records []byte

// ParsePacket checks that msg is a packet of whole records.
func ParsePacket(msg []byte) (Records, error) {
	r := wire.NewReader(msg)
	if r.Byte() != PacketKind {
		r.Fail("not a packet")
	}
	for r.Len() > 0 {
		if kind := Kind(r.Byte()); kind < Welcome || kind > Report && kind < FirstOptional {
			r.Fail(fmt.Sprintf("a record of the unknown kind %d", kind))
		}
		r.Blob()
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return msg[1:], nil
}

// All yields each record's kind and body, and skips the optional ones.
func (rs Records) All() iter.Seq2[Kind, []byte] {
	return func(yield func(Kind, []byte) bool) {
		for r := wire.NewReader(rs); r.Len() > 0; {
			if kind, body := Kind(r.Byte()), r.Blob(); kind < FirstOptional && !yield(kind, body) {
				return
			}
		}
	}
}

// AppendNumbers appends uvarints, which most records start with.
func AppendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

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
