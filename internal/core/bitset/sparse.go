// Package bitset has the sets of small numbers that Facet computes with: rows of a column and
// slots of players.
package bitset

import (
	"iter"
	"math/bits"
	"slices"
)

// Word holds the members from 64*Key to 64*Key+63.
type Word struct {
	Key  uint32
	Bits uint64
}

// Single returns the word with just n.
func Single(n uint32) Word { return Word{n >> 6, 1 << (n & 63)} }

// Sparse is a set that stores only its non-zero words, in ascending order.
type Sparse []Word

// find returns where the word with this key is, or belongs.
func (s Sparse) find(key uint32) (int, bool) {
	// No word sits beyond its key, and in a set without holes each sits exactly there.
	low, high := 0, len(s)
	if uint(key) < uint(high) {
		if s[key].Key == key {
			return int(key), true
		}
		high = int(key)
	}
	for low < high {
		if mid := int(uint(low+high) >> 1); s[mid].Key < key {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low, low < len(s) && s[low].Key == key
}

// Has reports whether n is a member.
func (s Sparse) Has(n uint32) bool { return s.Word(n>>6)>>(n&63)&1 != 0 }

// Roomy gives a slice that is about to get its first elements room for a few, so that a small set
// whose size wavers stops allocating at once.
func Roomy[S ~[]T, T any](s S) S {
	if cap(s) == 0 {
		return make(S, 0, 8)
	}
	return s
}

// Put makes n a member or not, and reports whether that changed the set.
func (s *Sparse) Put(n uint32, member bool) bool {
	i, ok := s.find(n >> 6)
	bit := uint64(1) << (n & 63)
	switch {
	case member == (ok && (*s)[i].Bits&bit != 0):
		return false
	case !ok:
		*s = slices.Insert(Roomy(*s), i, Word{n >> 6, bit})
	case (*s)[i].Bits == bit:
		*s = slices.Delete(*s, i, i+1)
	default:
		(*s)[i].Bits ^= bit
	}
	return true
}

// All yields the word's members in ascending order.
func (w Word) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for b := w.Bits; b != 0 && yield(w.Key<<6|uint32(bits.TrailingZeros64(b))); {
			b &= b - 1
		}
	}
}

// All yields the members in ascending order.
func (s Sparse) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, w := range s {
			for b := w.Bits; b != 0; b &= b - 1 {
				if !yield(w.Key<<6 | uint32(bits.TrailingZeros64(b))) {
					return
				}
			}
		}
	}
}

// Len counts the members.
func (s Sparse) Len() int {
	n := 0
	for _, w := range s {
		n += bits.OnesCount64(w.Bits)
	}
	return n
}

// AppendMembers appends the members in ascending order.
func (s Sparse) AppendMembers(dst []uint32) []uint32 {
	// It writes eight at a time, needed or not: one mispredicted branch costs more than that.
	const stride = 8
	at := len(dst)
	n := s.Len()
	dst = slices.Grow(dst, n+stride)[:at+n+stride]
	for _, w := range s {
		base := w.Key << 6
		b := w.Bits
		end := at + bits.OnesCount64(w.Bits)
		next := func() uint32 {
			member := base | uint32(bits.TrailingZeros64(b))
			b &= b - 1
			return member
		}
		for ; at < end; at += stride {
			to := (*[stride]uint32)(dst[at:])
			to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = next(), next(), next(), next(), next(), next(), next(), next()
		}
		at = end
	}
	return dst[:at]
}

// Word returns the members from 64*key to 64*key+63.
func (s Sparse) Word(key uint32) uint64 {
	if i, ok := s.find(key); ok {
		return s[i].Bits
	}
	return 0
}

// AppendWord appends a word whose key is above all others, unless it is empty.
func (s Sparse) AppendWord(key uint32, members uint64) Sparse {
	if members == 0 {
		return s
	}
	return append(s, Word{key, members})
}
