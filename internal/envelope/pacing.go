package envelope

import (
	"encoding/binary"

	"github.com/facet/facet/internal/wire"
)

// Sole returns the body of msg's record, if msg is a packet of just one record, of this kind.
func Sole(msg []byte, kind Kind) (body []byte, ok bool) {
	if len(msg) < 2 || msg[0] != PacketKind || Kind(msg[1]) != kind {
		return nil, false
	}
	r := wire.NewReader(msg[2:])
	body = r.Blob()
	return body, r.Finish() == nil
}

// PartOverhead bounds the bytes of a part's packet that are not the message's.
const PartOverhead = 2 + 2*binary.MaxVarintLen64

// AppendPart appends a packet that holds some of a message, of which after more bytes follow.
func AppendPart(dst, data []byte, after int) []byte {
	dst = append(dst, PacketKind, byte(Part))
	dst = AppendNumbers(dst, uint64(wire.UvarintSize(uint64(after))+len(data)), uint64(after))
	return append(dst, data...)
}
