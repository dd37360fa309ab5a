package bitset

import (
	"iter"
	"math/bits"
)

// Grid holds a small set of columns for each row, such as the components of each entity. It is
// what keeps the work on one entity from growing with the number of component types.
type Grid struct {
	planes [][]uint64 // planes[c/64][row]
}

// Used reports whether anything was ever added.
func (g *Grid) Used() bool { return len(g.planes) > 0 }

// Add puts column in the row's set.
func (g *Grid) Add(row uint32, column int) {
	if column>>6 >= len(g.planes) || int(row) >= len(g.planes[column>>6]) {
		g.grow(row, column)
	}
	g.planes[column>>6][row] |= 1 << (column & 63)
}

func (g *Grid) grow(row uint32, column int) {
	g.planes = Extend(g.planes, column>>6+1)
	g.planes[column>>6] = Extend(g.planes[column>>6], int(row)+1)
}

// Remove takes column out of the row's set.
func (g *Grid) Remove(row uint32, column int) {
	if column>>6 < len(g.planes) && int(row) < len(g.planes[column>>6]) {
		g.planes[column>>6][row] &^= 1 << (column & 63)
	}
}

// Any yields, in ascending order, the columns that any of the rows has.
func (g *Grid) Any(rows Word) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, plane := range g.planes {
			var columns uint64
			for b := rows.Bits; b != 0; b &= b - 1 {
				if row := int(rows.Key)<<6 | bits.TrailingZeros64(b); row < len(plane) {
					columns |= plane[row]
				}
			}
			for ; columns != 0; columns &= columns - 1 {
				if !yield(i<<6 | bits.TrailingZeros64(columns)) {
					return
				}
			}
		}
	}
}

// Row yields the row's columns in ascending order. The loop may change the grid: a column that
// it removes is not yielded.
func (g *Grid) Row(row uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range g.planes {
			if int(row) >= len(g.planes[i]) {
				continue
			}
			for b := g.planes[i][row]; b != 0; b &= (b - 1) & g.planes[i][row] {
				if !yield(i<<6 | bits.TrailingZeros64(b)) {
					return
				}
			}
		}
	}
}
