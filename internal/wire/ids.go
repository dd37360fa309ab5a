package wire

import (
	"encoding/binary"
	"math"
	"slices"
)

// A list of entity indexes ascends and is coded as gaps. A gap is at least 1, which leaves 0 to
// start a run of consecutive indexes.
const (
	minRun = 8  // shorter ones save little and would make the encoder's branch unpredictable
	maxRun = 64 // bounds the indexes that two bytes can stand for
)

// AppendIDs appends the count of ids, which ascend, and their gaps.
func AppendIDs(dst []byte, ids []uint32) []byte {
	at := len(dst)
	dst = slices.Grow(dst, binary.MaxVarintLen32*(len(ids)+1))
	dst = dst[:cap(dst)]
	at += binary.PutUvarint(dst[at:], uint64(len(ids)))
	last := uint32(math.MaxUint32)
	// Too few for a run, and the length of each gap is anyone's guess: no branch depends on it.
	if n := len(ids); n > 0 && n < minRun && ids[n-1] < 1<<21-1 {
		for _, id := range ids {
			gap := id - last
			second, third := (1<<7-1-gap)>>31, (1<<14-1-gap)>>31
			binary.LittleEndian.PutUint32(dst[at:], gap&0x7f|second<<7|gap<<1&0x7f00|third<<15|gap<<2&0x7f0000)
			at += 1 + int(second+third)
			last = id
		}
		return dst[:at]
	}
	for i := 0; i < len(ids); i++ {
		gap := ids[i] - last
		switch {
		case i+minRun <= len(ids) && ids[i+minRun-1]-last == minRun:
			n := min(maxRun, len(ids)-i)
			if ids[i+n-1]-last != uint32(n) {
				for n = minRun; ids[i+n]-last == uint32(n+1); {
					n++
				}
			}
			dst[at], dst[at+1] = 0, byte(n)
			at += 2
			i += n - 1
		case gap < 1<<7:
			dst[at] = byte(gap)
			at++
		case gap < 1<<21: // two bytes or three, with no branch to mispredict
			third := (1<<14 - 1 - gap) >> 31
			binary.LittleEndian.PutUint32(dst[at:], gap&0x7f|0x80|gap<<1&0x7f00|third<<15|gap<<2&0x7f0000)
			at += 2 + int(third)
		default:
			at += binary.PutUvarint(dst[at:], uint64(gap))
		}
		last = ids[i]
	}
	return dst[:at]
}

// count reads the length of a list, each byte of which stands for at most perByte items.
func (r *Reader) count(perByte uint64) int {
	n := r.Uvarint()
	if n == 0 || n > perByte*uint64(len(r.rest)) || n > math.MaxInt32 {
		r.Fail("a count that the buffer cannot hold")
		return 0
	}
	return int(n)
}

// appendIDs reads what AppendIDs wrote.
func (r *Reader) appendIDs(dst []uint32) []uint32 {
	n := r.count(maxRun / 2)
	start := len(dst)
	dst = slices.Grow(dst, n)[:start+n]
	ids := dst[start:]
	src := r.rest
	at := 0
	next := uint64(0) // the index after the last one
	for i := 0; i < len(ids); i++ {
		if at >= len(src) {
			r.Fail("truncated")
			return dst
		}
		switch b := src[at]; {
		case b-1 < 1<<7-1:
			next += uint64(b)
			at++
		case b != 0:
			gap, size := binary.Uvarint(src[at:])
			if size <= 0 || gap == 0 || gap > math.MaxUint32 {
				r.Fail("bad gap between indexes")
				return dst
			}
			next += gap
			at += size
		case at+1 >= len(src) || src[at+1] == 0 || int(src[at+1]) > min(maxRun, len(ids)-i):
			r.Fail("bad run of indexes")
			return dst
		default:
			for range src[at+1] - 1 {
				ids[i] = uint32(next)
				next++
				i++
			}
			next++
			at += 2
		}
		ids[i] = uint32(next - 1)
	}
	r.rest = src[at:]
	if next > math.MaxUint32 {
		r.Fail("index over 32 bits")
	}
	return dst
}

// AppendSteps appends indexes in any order, each as its signed difference from the one before.
// Pairs use it, since they are not sorted by source.
func AppendSteps(dst []byte, ids []uint32) []byte {
	at, last := len(dst), uint32(0)
	dst = slices.Grow(dst, binary.MaxVarintLen32*len(ids))
	dst = dst[:cap(dst)]
	for _, id := range ids {
		step := int32(id - last)
		if zigzag := uint32(step<<1 ^ step>>31); zigzag < 1<<7 {
			dst[at] = byte(zigzag)
			at++
		} else {
			at += binary.PutUvarint(dst[at:], uint64(zigzag))
		}
		last = id
	}
	return dst[:at]
}

func (r *Reader) appendSteps(dst []uint32, n int) []uint32 {
	last := uint32(0)
	for range n {
		step := r.Uint32()
		last += step>>1 ^ -(step & 1)
		dst = append(dst, last)
	}
	return dst
}

func (r *Reader) appendGenerations(dst []uint32, n int) []uint32 {
	if n > len(r.rest) {
		r.Fail("truncated")
		return dst
	}
	for range n {
		g := r.Uint32()
		if g == 0 {
			r.Fail("generation 0")
		}
		dst = append(dst, g)
	}
	return dst
}
