package envelope

import "github.com/facet/facet/internal/wire"

// The optional records with which a client joins a server of another schema.
const (
	Version Kind = 208 + iota // after a hello: the game's own version
	Schema                    // down, alone in its packet, before the welcome: the server's handshake with its hints
	Adapted                   // up, alone in its packet, in answer to Schema: the client's Lacks
)

func appendVersion(dst []byte, version uint32) []byte {
	if version == 0 {
		return dst
	}
	return AppendRecord(dst, Version, AppendNumbers(nil, uint64(version)))
}

// version returns the one that the records give, or 0.
func (rs Records) version() uint32 {
	body := wire.NewReader(rs.find(Version))
	return body.Uint32()
}

// Lacks is what a client of another schema cannot take part in, by the server's numbers. A client of
// the server's own schema has the zero Lacks.
type Lacks struct {
	Routes Mask // the messages and requests that it cannot receive
	Inputs Mask // the inputs that it does not send
}

// Append appends the body of an Adapted record.
func (l Lacks) Append(dst []byte) []byte {
	return wire.AppendBlob(wire.AppendBlob(dst, string(l.Routes)), string(l.Inputs))
}

// ParseLacks reads the body of an Adapted record. Later releases may add bytes at the end.
func ParseLacks(body []byte) (Lacks, error) {
	r := wire.NewReader(body)
	l := Lacks{Routes: Mask(r.Blob())}
	l.Inputs = Mask(r.Blob())
	return l, r.Err()
}

// Mask is a set of numbers: n is bit n%8 of byte n/8.
type Mask string

// MaskOf returns the numbers below count for which has holds.
func MaskOf(count int, has func(n int) bool) Mask {
	bits := make([]byte, (count+7)/8)
	for n := range count {
		if has(n) {
			bits[n/8] |= 1 << (n % 8)
		}
	}
	return Mask(bits)
}

// Has reports whether n is in the set.
func (m Mask) Has(n int) bool { return n/8 < len(m) && m[n/8]>>(n%8)&1 != 0 }
