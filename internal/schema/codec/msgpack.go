package codec

import (
	"fmt"
	"reflect"

	"github.com/facet/facet/internal/schema/description"
)

// The limits of one msgpack value. They bind the encoder too, so that a fault is reported where
// it can be fixed.
const (
	// MaxDepth is how deep arrays, maps and structs may nest.
	MaxDepth = 100
	// Decoding may allocate memoryPerByte for each byte of input, and memorySlack more.
	memoryPerByte = 256
	memorySlack   = 4 << 10
)

var errTooDeep = fmt.Errorf("the value is cyclic, or nested over %d deep", MaxDepth)

// Msgpack returns the codec that writes t as one msgpack value.
//
// The msgpack library writes the numbers and strings, but the walk over a value is ours. Its own
// trusts lengths, wraps integers, follows cycles and writes most maps in random order.
func Msgpack(t reflect.Type) *Codec { return dialect{dynamic: true}.codec(t) }

func (d dialect) codec(t reflect.Type) *Codec {
	if t.Size() == 0 {
		return empty(t)
	}
	var c *Codec
	if p, err := d.plan(t); err != nil {
		c = Failed(t, err)
	} else {
		c = newCodec(t, description.New("msgpack", p.description), blob{&document{p, d.step}}, blobPart)
	}
	if t.Kind() == reflect.Struct && !marshalsItself(t) {
		c.rule = d.codec
	}
	return c
}

// document is the body that holds one msgpack value.
type document struct {
	plan *plan
	step quantum
}

// allowance returns the memory that decoding size bytes may take.
func allowance(size int) uint64 { return memorySlack + memoryPerByte*uint64(size) }

func errMemory(size int) error {
	return fmt.Errorf("%d bytes would decode to over %d bytes of memory", size, allowance(size))
}

// cost returns about how much memory it takes to make p's slice, map or pointer with n elements.
// Both ends add up the same costs.
func (p *plan) cost(n int) uint64 {
	size := uint64(p.elem.typ.Size())
	if p.form != formMap {
		return uint64(n) * size
	}
	// A map has a header, and slots in groups of eight that may be half empty.
	const header, group = 48, 8
	if n == 0 {
		return header
	}
	return header + uint64(max(group, 2*n))*(size+uint64(p.key.typ.Size())+1)
}
