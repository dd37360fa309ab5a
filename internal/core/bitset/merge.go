package bitset

// Regions picks parts of two overlapping sets.
type Regions uint8

// The three regions, and the operations made of them.
const (
	OnlyFirst Regions = 1 << iota
	Both
	OnlySecond
	Union = OnlyFirst | Both | OnlySecond
)

// mask returns all ones if r includes the region, and otherwise 0.
func (r Regions) mask(of Regions) uint64 {
	if r&of != 0 {
		return ^uint64(0)
	}
	return 0
}

// Merge appends the given regions of a and b to dst, which must overlap neither.
func Merge(dst, a, b Sparse, keep Regions) Sparse {
	first, both, second := keep.mask(OnlyFirst), keep.mask(Both), keep.mask(OnlySecond)
	for len(a) > 0 && len(b) > 0 {
		var w Word
		switch x, y := a[0], b[0]; {
		case x.Key < y.Key:
			w = Word{x.Key, x.Bits & first}
			a = a[1:]
		case x.Key > y.Key:
			w = Word{y.Key, y.Bits & second}
			b = b[1:]
		default:
			w = Word{x.Key, x.Bits&^y.Bits&first | x.Bits&y.Bits&both | y.Bits&^x.Bits&second}
			a, b = a[1:], b[1:]
		}
		if w.Bits != 0 {
			dst = append(dst, w)
		}
	}
	if first != 0 {
		dst = append(dst, a...)
	}
	if second != 0 {
		dst = append(dst, b...)
	}
	return dst
}

// Include adds the members of other, using scratch for the work.
func (s *Sparse) Include(other Sparse, scratch *Sparse) {
	if len(*s) > 0 {
		*scratch = Merge((*scratch)[:0], *s, other, Union)
		other = *scratch
	}
	*s = append((*s)[:0], other...)
}
