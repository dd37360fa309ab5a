package envelope

import (
	"encoding/binary"
	"errors"

	"github.com/facet/facet/internal/wire"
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
	Version    uint32 // the game's own, or 0
}

const magic = "facet"

// Append appends the message.
func (h *Hello) Append(dst []byte) []byte {
	dst = binary.AppendUvarint(append(append(dst, HelloKind), magic...), uint64(h.Protocol))
	dst = wire.AppendBlob(wire.AppendBlob(wire.AppendBlob(dst, h.Room), h.Name), h.Value)
	dst = wire.AppendBlob(append(dst, h.Token[:]...), h.Handshake)
	return appendVersion(h.Abilities.Append(dst), h.Version)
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
	trailing := Records(r.Rest())
	h.Abilities = trailing.Abilities()
	h.Version = trailing.version()
	return h, r.Err()
}
