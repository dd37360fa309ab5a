package codec

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/facet/facet/internal/core/mem"
)

// maxInstructions bounds the leaves of a codec that is compiled.
const maxInstructions = 64

// Compiled appends the same bytes as its Codec. If that has only quantised floats and flat parts,
// it reads them straight from the value's memory, which is several times faster than reflection.
type Compiled struct {
	codec        *Codec
	instructions []instruction // nil if the codec has any other leaf
}

// instruction writes one leaf, which is size bytes of a value's memory.
type instruction struct {
	offset, size int
	step         float64 // of a quantised float; 0 copies the bytes
	safe         float64 // up to this many steps, the float is certain to fit its type
}

// Compile returns the fastest way to append c's values.
func (c *Codec) Compile() Compiled {
	compiled := Compiled{codec: c}
	if c.err != nil || !compiled.addCodec(c, 0) {
		compiled.instructions = nil
	}
	return compiled
}

// addCodec adds the instructions for a part that lies at offset, and reports whether it could.
func (c *Compiled) addCodec(part *Codec, offset int) bool {
	if part.Flat {
		return c.add(instruction{offset: offset, size: int(part.Type.Size())})
	}
	return c.addCoder(part.coder, part.Type, offset)
}

func (c *Compiled) addCoder(node coder, t reflect.Type, offset int) bool {
	switch node := node.(type) {
	case quantum:
		safe := min(maxSteps, math.MaxFloat32/2/float64(node))
		return c.add(instruction{offset: offset, size: int(t.Size()), step: float64(node), safe: safe})
	case record:
		for _, f := range node {
			if !c.addCodec(f.codec, offset+int(t.Field(f.index).Offset)) {
				return false
			}
		}
		return true
	case array:
		for i := range t.Len() {
			if !c.addCoder(node.elem, t.Elem(), offset+i*int(t.Elem().Size())) {
				return false
			}
		}
		return true
	}
	return false
}

func (c *Compiled) add(in instruction) bool {
	c.instructions = append(c.instructions, in)
	return len(c.instructions) <= maxInstructions
}

// Append is Codec.Append.
func (c *Compiled) Append(dst []byte, v reflect.Value) ([]byte, error) {
	if c.instructions == nil {
		return c.codec.Append(dst, v)
	}
	memory := mem.ValueBytes(v)
	out := dst
	for i := range c.instructions {
		in := &c.instructions[i]
		leaf := memory[in.offset:][:in.size]
		if in.step == 0 {
			out = append(out, leaf...)
			continue
		}
		steps := math.Round(floatIn(leaf) / in.step)
		if !(math.Abs(steps) <= in.safe) { // the codec decides, and words the error
			return c.codec.Append(dst, v)
		}
		out = binary.AppendVarint(out, int64(steps))
	}
	return out, nil
}

// floatIn returns the float32 or float64 whose memory is given.
func floatIn(memory []byte) float64 {
	if len(memory) == 4 {
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(memory)))
	}
	return math.Float64frombits(binary.NativeEndian.Uint64(memory))
}
