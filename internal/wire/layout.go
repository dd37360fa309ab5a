package wire

import (
	"bytes"
	"encoding/binary"
)

// PartKind says how one part of an encoded value ends.
type PartKind uint8

// The kinds of part.
const (
	Fixed PartKind = iota // Size bytes
	Int                   // one zigzag varint; a delta carries the difference
	Blob                  // a uvarint length and that many bytes
)

// Part is the smallest stretch of an encoded value that a delta can leave out.
type Part struct {
	Kind PartKind
	Size int // for Fixed
}

// Layout is how a codec's output is cut into parts. With it a frame is checked, and a delta made
// or applied, without running the codec.
type Layout []Part

// length returns the size of the part at the start of src, or -1 if src does not hold one.
func (p Part) length(src []byte) int {
	if p.Kind == Fixed {
		if p.Size > len(src) {
			return -1
		}
		return p.Size
	}
	v, n := binary.Uvarint(src)
	switch {
	case n <= 0:
		return -1
	case p.Kind == Int:
		return n
	case v > uint64(len(src)-n):
		return -1
	}
	return n + int(v)
}

// Size returns the size of every value, or -1 if it varies.
func (l Layout) Size() int {
	size := 0
	for _, p := range l {
		if p.Kind != Fixed {
			return -1
		}
		size += p.Size
	}
	return size
}

// Length returns the size of the value at the start of src, or -1 if src does not hold one.
func (l Layout) Length(src []byte) int {
	at := 0
	for _, p := range l {
		n := p.length(src[at:])
		if n < 0 {
			return -1
		}
		at += n
	}
	return at
}

// MaskSize returns the bytes of changed-bits that precede count deltas.
func (l Layout) MaskSize(count int) int { return (count*len(l) + 7) / 8 }

// AppendDelta appends the parts of next that differ from base, as a section's i-th delta, and
// sets their bits in the section's mask, which starts at dst[mask].
func (l Layout) AppendDelta(dst []byte, mask, i int, base, next []byte) []byte {
	bit := i * len(l)
	for _, p := range l {
		var changed bool
		if p.Kind == Int {
			old, oldSize := shortUvarint(base)
			now, nowSize := shortUvarint(next)
			if oldSize == 0 || nowSize == 0 {
				old, oldSize = binary.Uvarint(base)
				now, nowSize = binary.Uvarint(next)
			}
			base = base[oldSize:]
			next = next[nowSize:]
			changed = now != old
			if changed {
				dst = binary.AppendVarint(dst, unzigzag(now)-unzigzag(old))
			}
		} else {
			old, now := base[:p.length(base)], next[:p.length(next)]
			base = base[len(old):]
			next = next[len(now):]
			changed = !bytes.Equal(old, now)
			if changed {
				dst = append(dst, now...)
			}
		}
		if changed {
			dst[mask+bit>>3] |= 1 << (bit & 7)
		}
		bit++
	}
	return dst
}

// shortUvarint reads the uvarint that src is known to start with, or gives a size of 0 for one of over
// three bytes. It is small enough to be inlined.
func shortUvarint(src []byte) (v uint64, size int) {
	v = uint64(src[0])
	if v < 0x80 {
		return v, 1
	}
	v += uint64(src[1])<<7 - 0x80
	if v < 0x80<<7 {
		return v, 2
	}
	v += uint64(src[2])<<14 - 0x80<<7
	if v < 0x80<<14 {
		return v, 3
	}
	return 0, 0
}

func unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }

// deltaLength is Length for a section's i-th delta.
func (l Layout) deltaLength(src, mask []byte, i int) int {
	at, bit := 0, i*len(l)
	for _, p := range l {
		if mask[bit/8]>>(bit%8)&1 != 0 {
			n := p.length(src[at:])
			if n < 0 {
				return -1
			}
			at += n
		}
		bit++
	}
	return at
}

// appendPatched appends base with a section's i-th delta applied. Both have been checked.
func (l Layout) appendPatched(dst, base, delta, mask []byte, i int) []byte {
	bit := i * len(l)
	for _, p := range l {
		old := base[:p.length(base)]
		base = base[len(old):]
		if mask[bit/8]>>(bit%8)&1 == 0 {
			dst = append(dst, old...)
		} else {
			part := delta[:p.length(delta)]
			delta = delta[len(part):]
			if p.Kind == Int {
				dst = binary.AppendVarint(dst, varint(old)+varint(part))
			} else {
				dst = append(dst, part...)
			}
		}
		bit++
	}
	return dst
}

func varint(b []byte) int64 {
	v, _ := binary.Varint(b)
	return v
}
