package wire

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// An edit script makes new bytes from a base. It alternates between bytes of its own and copies from the base.

// appendEdited appends what script makes of base. It reports false if the script is malformed, reaches outside
// the base, or copies more bytes than the base has. The last rule keeps a result as small as what was received.
func appendEdited(dst, base, script []byte) ([]byte, bool) {
	r := NewReader(script)
	from, allowed := int64(0), uint64(len(base))
	for r.Len() > 0 {
		own := r.Blob()
		dst = append(dst, own...)
		if r.Len() == 0 {
			break
		}
		n := r.Uvarint()
		from += int64(len(own)) + r.Varint()
		if n > allowed || from < 0 || from > int64(len(base))-int64(n) {
			return dst, false
		}
		dst = append(dst, base[from:][:n]...)
		from += int64(n)
		allowed -= n
	}
	return dst, r.Err() == nil
}

const (
	minCopy   = 5       // a shorter copy costs about as much as its bytes
	longCopy  = 32      // a copy this long shows how the two values line up
	nearby    = 64      // how far either way from that to look, for an element that came or went
	indexAt   = 12      // the script's size from which an index is worth making
	maxPlaces = 1 << 18 // bounds an index
)

// windows are the lengths by which the indexes find a place in the base. The longer ones tell apart the places of a
// value whose elements are much alike.
var windows = [...]int{16, 128, 1024}

// editor finds edit scripts, in time that is in step with the two values' size. It is greedy: at each place it
// takes the longest copy among a bounded number of candidates. A shift is a place in the base less that in next.
type editor struct {
	base, next []byte
	indexes    [len(windows)]index // of base; each is empty until it is needed
	effort     int                 // what is left for searching nearby, which is the only costly step

	// The best candidate for the present place.
	shift, length int
}

// appendScript appends a script that makes next from base.
func (e *editor) appendScript(dst, base, next []byte) []byte {
	e.base = base
	e.next = next
	for i := range e.indexes {
		e.indexes[i] = e.indexes[i][:0]
	}
	e.effort = 64*2*nearby + len(next)
	start := len(dst)
	done, allowed := 0, len(base) // the bytes of next that the script has made, and those that it may yet copy
	last, aligned := 0, 0         // the shifts of the last copy, and of the last long one
	for at := 0; at+minCopy <= len(next) && allowed >= minCopy; {
		e.search(at, last, aligned)
		if len(dst)-start+at-done > indexAt {
			e.searchIndexes(at)
		}
		if e.length < minCopy {
			at++
			continue
		}
		end := at + e.length
		for at > done && at+e.shift > 0 && next[at-1] == base[at+e.shift-1] {
			at--
		}
		n := min(end-at, allowed)
		dst = AppendBlob(dst, next[done:at])
		dst = binary.AppendUvarint(dst, uint64(n))
		dst = binary.AppendVarint(dst, int64(e.shift-last))
		last = e.shift
		if n >= longCopy {
			aligned = last
		}
		allowed -= n
		at += n
		done = at
	}
	if done < len(next) {
		dst = AppendBlob(dst, next[done:])
	}
	e.base = nil
	e.next = nil
	return dst
}

// search finds the longest copy for next[at:] among the shifts that are likely.
func (e *editor) search(at, last, aligned int) {
	e.length = minCopy - 1
	e.try(at, last)
	e.try(at, aligned)
	e.try(at, 0)
	e.try(at, len(e.base)-len(e.next))
	if e.effort > 0 {
		e.effort -= 2 * nearby
		for by := 1; by <= nearby; by++ {
			e.try(at, aligned+by)
			e.try(at, aligned-by)
		}
	}
}

// searchIndexes looks for a longer copy anywhere in the base. It tries a window only once a copy is as long as the
// window before, which pays for the hashing.
func (e *editor) searchIndexes(at int) {
	for i, window := range windows {
		if at+window > len(e.next) || window > len(e.base) || i > 0 && e.length < windows[i-1] {
			return
		}
		if e.length >= 8*window || at+e.length == len(e.next) {
			continue
		}
		x := &e.indexes[i]
		if len(*x) == 0 {
			x.fill(e.base, window)
		}
		e.try(at, int(*x.place(hashOf(e.next[at : at+window])))-at)
	}
}

// try takes a shift as the best one if its copy is longer.
func (e *editor) try(at, shift int) {
	from := at + shift
	if from < 0 || from+e.length >= len(e.base) || at+e.length >= len(e.next) || e.base[from+e.length] != e.next[at+e.length] {
		return
	}
	if n := commonPrefix(e.base[from:], e.next[at:]); n > e.length {
		e.shift = shift
		e.length = n
	}
}

// index has places in a base, by the hash of the window of bytes that starts there.
type index []uint32

const hashFactor = 0x9e3779b97f4a7c15

// hashOf is a polynomial in the words of b, so that the hash of a window follows from that of one a word later.
func hashOf(b []byte) (h uint64) {
	for at := len(b) - 8; at >= 0; at -= 8 {
		h = h*hashFactor + mixedWord(b[at:])
	}
	return h
}

func mixedWord(b []byte) uint64 {
	w := binary.LittleEndian.Uint64(b) * hashFactor
	return w ^ w>>32
}

func (x index) place(hash uint64) *uint32 { return &x[int(hash*hashFactor>>46)&(len(x)-1)] }

// fill goes backwards, so that a run of equal bytes is found by its start.
func (x *index) fill(base []byte, window int) {
	size := min(2<<bits.Len(uint(len(base))), maxPlaces)
	*x = slices.Grow(*x, size)[:size]
	clear(*x)
	leaving := uint64(1) // the factor of a word that has just left the window
	for range window / 8 {
		leaving *= hashFactor
	}
	var hashes [8]uint64 // of the latest windows, by their place in a word
	for at := len(base) - window; at >= 0; at-- {
		h := &hashes[at%8]
		if at+8+window > len(base) {
			*h = hashOf(base[at : at+window])
		} else {
			*h = *h*hashFactor + mixedWord(base[at:]) - leaving*mixedWord(base[at+window:])
		}
		// A base that is too long for all its places to be kept has them spread evenly.
		if len(base) <= maxPlaces || int(*h>>33)%len(base) < maxPlaces {
			*x.place(*h) = uint32(at)
		}
	}
}

func commonPrefix(a, b []byte) (n int) {
	limit := min(len(a), len(b))
	for ; n+8 <= limit; n += 8 {
		if x := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); x != 0 {
			return n + bits.TrailingZeros64(x)/8
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
