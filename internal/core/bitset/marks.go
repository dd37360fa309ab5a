package bitset

import (
	"math/bits"
	"slices"
)

// Marks is a set that takes members in any order in constant time, and gives them back sorted
// in time that follows their number: a second level of bits says which words are in use.
type Marks struct {
	words, used []uint64
	any         bool
}

// Empty reports whether nothing was added since the last Drain.
func (m *Marks) Empty() bool { return !m.any }

// Has reports whether n is a member.
func (m *Marks) Has(n uint32) bool { return m.Word(n>>6)>>(n&63)&1 != 0 }

// Word returns the members from 64*key to 64*key+63.
func (m *Marks) Word(key uint32) uint64 {
	if uint(key) < uint(len(m.words)) {
		return m.words[key]
	}
	return 0
}

// Add makes n a member.
func (m *Marks) Add(n uint32) { m.AddWord(Single(n)) }

// AddWord adds the members of w.
func (m *Marks) AddWord(w Word) {
	if uint(w.Key) >= uint(len(m.words)) {
		m.grow(w.Key)
	}
	m.words[w.Key] |= w.Bits
	m.used[w.Key>>6] |= 1 << (w.Key & 63)
	m.any = true
}

func (m *Marks) grow(key uint32) {
	m.words = Extend(m.words, int(key)+1)
	m.used = Extend(m.used, int(key>>6)+1)
}

// Remove makes n no member.
func (m *Marks) Remove(n uint32) {
	if uint(n>>6) < uint(len(m.words)) {
		m.words[n>>6] &^= 1 << (n & 63)
	}
}

// Peek appends the members to dst.
func (m *Marks) Peek(dst Sparse) Sparse {
	if !m.any {
		return dst
	}
	for i, used := range m.used {
		for ; used != 0; used &= used - 1 {
			if key := i<<6 | bits.TrailingZeros64(used); m.words[key] != 0 {
				dst = append(dst, Word{uint32(key), m.words[key]})
			}
		}
	}
	return dst
}

// Drain appends the members to dst and empties the set.
func (m *Marks) Drain(dst Sparse) Sparse {
	if !m.any {
		return dst
	}
	start := len(dst)
	dst = m.Peek(dst)
	for _, w := range dst[start:] {
		m.words[w.Key] = 0
	}
	clear(m.used)
	m.any = false
	return dst
}

// Extend returns s with zero values added, if needed, to make it n long.
func Extend[S ~[]T, T any](s S, n int) S {
	if n <= len(s) {
		return s
	}
	grown := slices.Grow(s, n-len(s))[:n] // appending a make would allocate under the race detector
	clear(grown[len(s):])
	return grown
}
