package trunk

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
)

// version is the first byte of every batch. docs/wire-cluster.md describes the rest.
const version = 1

// An ending is the byte of a batch's header that says whether the trunk has ended, and why.
type ending byte

const (
	carryOn  ending = iota
	broken          // a batch went missing, or the sender knows no such trunk
	disowned        // the lease is not, or no longer, the room server's
)

func endingFor(why error) ending {
	if errors.Is(why, ErrDisowned) {
		return disowned
	}
	return broken
}

func (v ending) err() error {
	switch v {
	case broken:
		return ErrBroken
	case disowned:
		return ErrDisowned
	default:
		return nil
	}
}

type header struct {
	ending ending
	from   ID
	trunk  uint64
	lease  uint64
	offset uint64 // the bytes of records that the sender has sent before these
	ack    uint64 // and that it has received
}

// A message on the bus is one or more batches. Each but the last gives its own size at sizeAt.
const sizeAt, fixedHeader = 18, 22

// append appends the header of a message's last batch.
func (h header) append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(append(dst, version, byte(h.ending)), uint64(h.from))
	dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, h.trunk), 0)
	return envelope.AppendNumbers(dst, h.lease, h.offset, h.ack)
}

// seal writes a batch's size into its header, so that another batch can follow it in the same message.
func seal(batch []byte) { binary.LittleEndian.PutUint32(batch[sizeAt:], uint32(len(batch))) }

// cutBatch returns a message's first batch, and the rest.
func cutBatch(msg []byte) (batch, rest []byte) {
	if len(msg) >= fixedHeader {
		if size := binary.LittleEndian.Uint32(msg[sizeAt:]); size > 0 && uint64(size) < uint64(len(msg)) {
			return msg[:size], msg[size:]
		}
	}
	return msg, nil
}

func parseBatch(batch []byte) (h header, records []byte, err error) {
	if len(batch) < fixedHeader || batch[0] != version || ending(batch[1]) > disowned {
		return h, nil, fmt.Errorf("a batch is not of cluster protocol %d", version)
	}
	h.ending = ending(batch[1])
	h.from = ID(binary.LittleEndian.Uint64(batch[2:]))
	h.trunk = binary.LittleEndian.Uint64(batch[10:])
	r := wire.NewReader(batch[fixedHeader:])
	if size := binary.LittleEndian.Uint32(batch[sizeAt:]); size != 0 && uint64(size) != uint64(len(batch)) {
		r.Fail("a batch is shorter than it says")
	}
	h.lease = r.Uvarint()
	h.offset = r.Uvarint()
	h.ack = r.Uvarint()
	records = r.Rest()
	return h, records, r.Err()
}

// A kind says what a record holds. A record is its kind, its lane's number and a blob. One of an
// unknown kind is skipped, so that gateways and room servers can be upgraded apart.
type kind byte

const (
	kindOpen     kind = iota + 1 // Terms, as JSON
	kindPart                     // of a reliable message
	kindLast                     // part of one
	kindDatagram                 // whole
	kindCredit                   // how much has been taken, and how much waits beyond
	kindStats                    // of the lane beyond
	kindClose                    // a code and a reason, after everything that was sent
	kindGone                     // the sender has forgotten the lane
	kindWindow                   // what the sender grants all trunks between the two ends, for lane 0
	kindUnpacks                  // the sender reads kindPacked, for lane 0
	kindPacked                   // other records, with their repeats left out, for lane 0
)

func appendRecord(dst []byte, k kind, lane uint64, body []byte) []byte {
	return wire.AppendBlob(binary.AppendUvarint(append(dst, byte(k)), lane), body)
}

// eachRecord calls handle for each of records, up to the first error.
func eachRecord(records []byte, handle func(k kind, lane uint64, body []byte) error) error {
	for r := wire.NewReader(records); r.Len() > 0; {
		k := kind(r.Byte())
		lane := r.Uvarint()
		body := r.Blob()
		if err := r.Err(); err != nil {
			return err
		}
		if err := handle(k, lane, body); err != nil {
			return err
		}
	}
	return nil
}
