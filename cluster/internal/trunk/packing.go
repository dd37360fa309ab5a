package trunk

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/s2"
)

// Players who see the same things are sent the same runs of bytes, between headers and values of their own.
// A packed record holds the turns of a batch as one S2 block, in which a run that came earlier is a reference.
// Unpacking gives back exactly the records that were packed, so packing has no say in who gets what.

// minPacked is the fewest bytes of records that are worth packing.
const minPacked = 256

// The flags in a packed record's first byte. They let a tick that fills several batches send a run once.
const (
	usesTail  = 1 << iota // the block refers to the tail that was last kept
	keepsTail             // the next packed record may refer to the tail of these records
)

// A packer is the packing of one trunk, at the room.
type packer struct {
	allowed bool     // the gateway has said that it unpacks
	tail    *s2.Dict // what the gateway has kept, or nil
}

// pack returns the body of a packed record, in scratch, or nil if the records are to go as they are.
// They are of one lane or of many, and more says whether others wait for the next batch.
func (p *packer) pack(scratch *[]byte, records []byte, manyLanes, more bool) []byte {
	tail := p.tail
	p.tail = nil
	if !p.allowed || len(records) < minPacked || !manyLanes && tail == nil {
		return nil
	}
	body := resize(scratch, 1+s2.MaxEncodedLen(len(records)))
	var block []byte
	if tail != nil {
		body[0] = usesTail
		block = tail.Encode(body[1:], records)
	} else {
		body[0] = 0
		block = s2.Encode(body[1:], records)
	}
	if len(block) > len(records)-len(records)/16 {
		return nil
	}
	if more {
		body[0] |= keepsTail
		p.tail = tailOf(records)
	}
	return body[:1+len(block)]
}

// An unpacker is the unpacking of one trunk, at the gateway.
type unpacker struct{ tail *s2.Dict }

// unpack returns the records in the body of a packed record, in scratch.
func (u *unpacker) unpack(scratch *[]byte, body []byte) (records []byte, err error) {
	if len(body) == 0 || body[0] > usesTail|keepsTail {
		return nil, errors.New("a packed record has no flags, or unknown ones")
	}
	flags, block := body[0], body[1:]
	size, err := s2.DecodedLen(block)
	switch {
	case err != nil:
		return nil, err
	case size < minPacked || size > MaxBatch:
		return nil, fmt.Errorf("a packed record holds %d bytes, and must hold from %d to %d", size, minPacked, MaxBatch)
	case flags&usesTail == 0:
		records, err = s2.Decode(resize(scratch, size), block)
	case u.tail == nil:
		return nil, errors.New("a packed record refers to a tail that was not kept")
	default:
		records, err = u.tail.Decode(resize(scratch, size), block)
	}
	u.tail = nil
	if err == nil && flags&keepsTail != 0 {
		u.tail = tailOf(records)
	}
	return records, err
}

// tailOf returns a copy of the last 64 KiB of records, for the next block to refer to.
func tailOf(records []byte) *s2.Dict {
	return s2.MakeDict(bytes.Clone(records[max(len(records)-s2.MaxDictSize, 0):]), nil)
}

// resize gives scratch a length, and returns it.
func resize(scratch *[]byte, size int) []byte {
	*scratch = slices.Grow((*scratch)[:0], size)[:size]
	return *scratch
}
