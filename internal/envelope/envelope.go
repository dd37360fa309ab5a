// Package envelope lays out what the game layer sends besides frames. docs/wire-net.md describes
// the bytes.
package envelope

import (
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/facet/facet/internal/wire"
)

// The first byte of a message of the game layer. Hello and Goodbye keep their layout across
// protocol numbers, so that any two versions can tell each other why they do not match.
const (
	HelloKind = byte(wire.FirstGameKind) + iota
	GoodbyeKind
	PacketKind
)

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

// Overrule is an optional record, which goes down just before a verdict. It names the units whose
// value in that verdict beats the client's later writes: those that the server wrote, and those refused.
// For each of the first it has the first collect that could tell of the write.
const Overrule Kind = 176

// Every is All with the optional records too.
func (rs Records) Every() iter.Seq2[Kind, []byte] {
	return func(yield func(Kind, []byte) bool) {
		for r := wire.NewReader(rs); r.Len() > 0; {
			if !yield(Kind(r.Byte()), r.Blob()) {
				return
			}
		}
	}
}

// The first byte of a timeline record that goes down.
const (
	StampRecord    = iota
	TeleportRecord // a Ref, and the first tick at its new place
	DrivesQuestion // asks which inputs the client has called Drive for
	SlowedRecord   // a tick, a send interval, and the entities or components that have it
	PartialRecord  // a tick, and the Partial of its stamp, which follows
)

// Partial says what a send that was not whole did bring up to date, once all of it has arrived.
type Partial uint8

// The bits of a Partial.
const (
	AllUnslowed Partial = 1 << iota // every value that has no send interval
	AllOwn                          // the state of every entity that the player's input drives
	AllSlowed                       // every value that has a send interval
)

// DrivesAnswer is the first byte of a timeline record that goes up, in reply to DrivesQuestion alone.
// The inputs' numbers follow. No record of inputs starts with it.
const DrivesAnswer = 0
