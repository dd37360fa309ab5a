package store

import (
	"reflect"
	"slices"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/mem"
)

// Table is a Column of some type, as the replicators use it.
type Table interface {
	Rows() *Rows
	// Value returns the place of row's value, and marks nothing.
	Value(row uint32) reflect.Value
	// Zero resets the place of row's value, and marks nothing.
	Zero(row uint32)
	// Copy sets row to the value at another row of a table of the same type.
	Copy(row uint32, from Table, fromRow uint32)
	// Gather appends the memory of the values at rows, which ascend. The type has no pointers.
	Gather(dst []byte, rows []uint32) []byte
	// Spread copies the memory of the value at each of rows to that place, counted in values, of dst.
	Spread(dst []byte, rows, places []uint32)
	// Scatter sets rows from what Gather made, and skips SkipRow. It runs no observers.
	Scatter(rows []uint32, src []byte)
}

// SkipRow stands for a value that Scatter leaves out.
const SkipRow = ^uint32(0)

// Column holds the values of one component or relation. They are found by row with no search,
// and lie in the order of their rows, which is the order on the wire.
type Column[T any] struct {
	values bitset.Paged[T]
	rows   Rows
}

// FindColumn returns d's column, or nil if w has not used it.
func FindColumn[T any](w *World, d *Def) *Column[T] {
	c, _ := w.Find(d).(*Column[T])
	return c
}

// ColumnOf returns d's column, and makes it if need be.
func ColumnOf[T any](w *World, d *Def) *Column[T] {
	if c, ok := w.Find(d).(*Column[T]); ok {
		return c
	}
	return w.Table(d).(*Column[T])
}

// Rows implements Table.
func (c *Column[T]) Rows() *Rows { return &c.rows }

// Get returns the value at row, which has one.
func (c *Column[T]) Get(row uint32) T { return c.values.Get(row) }

// Set writes the value at row.
func (c *Column[T]) Set(row uint32, v T) {
	*c.values.At(row) = v
	r := &c.rows
	if !r.write(row) {
		r.insert(row)
		if r.observers != nil {
			e := r.world.At(row)
			r.announce(Added, row)
			if !r.world.Alive(e) {
				return
			}
		}
	}
	if !r.quiet {
		r.announce(Replaced, row)
	}
}

// Mut returns the place of e's value and marks it written. It returns nil if there is none.
func Mut[T any](w *World, d *Def, e Entity) *T {
	c, ok := w.Find(d).(*Column[T])
	row := e.Index()
	if !ok || !w.Alive(e) || !c.rows.write(row) {
		return nil
	}
	if !c.rows.quiet {
		c.rows.announce(Lent, row)
	}
	return &c.values.Page(row >> 6)[row&63]
}

// Lend is Mut for a pair's row, which holds a value.
func (c *Column[T]) Lend(row uint32) *T {
	c.rows.MarkWritten(row)
	return &c.values.Page(row >> 6)[row&63]
}

// Value implements Table.
func (c *Column[T]) Value(row uint32) reflect.Value { return reflect.ValueOf(c.values.At(row)).Elem() }

// Zero implements Table.
func (c *Column[T]) Zero(row uint32) {
	var zero T
	*c.values.At(row) = zero
}

// Copy implements Table.
func (c *Column[T]) Copy(row uint32, from Table, fromRow uint32) {
	c.Set(row, from.(*Column[T]).Get(fromRow))
}

// Gather implements Table.
func (c *Column[T]) Gather(dst []byte, rows []uint32) []byte {
	size := mem.Size[T]()
	at := len(dst)
	dst = slices.Grow(dst, size*len(rows))[:at+size*len(rows)]
	for i := 0; i < len(rows); i++ {
		row := rows[i]
		page := c.values.Page(row >> 6)
		if row&63 == 0 && i+63 < len(rows) && rows[i+63] == row+63 {
			at += copy(dst[at:], mem.SliceBytes(page[:]))
			i += 63
			continue
		}
		copy(dst[at:at+size], mem.Bytes(&page[row&63]))
		at += size
	}
	return dst
}

// Spread implements Table.
func (c *Column[T]) Spread(dst []byte, rows, places []uint32) {
	size := mem.Size[T]()
	for i, row := range rows {
		if page := c.values.Page(row >> 6); page != nil {
			at := int(places[i]) * size
			copy(dst[at:at+size], mem.Bytes(&page[row&63]))
		}
	}
}

// Scatter implements Table.
func (c *Column[T]) Scatter(rows []uint32, src []byte) {
	size := mem.Size[T]()
	r := &c.rows
	for i, row := range rows {
		if row == SkipRow {
			continue
		}
		if !r.write(row) {
			r.insert(row)
			c.values.At(row)
		}
		copy(mem.Bytes(&c.values.Page(row >> 6)[row&63]), src[i*size:i*size+size])
	}
	r.list()
}
