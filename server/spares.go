package server

// spares holds records that are out of use, so that a steady game allocates none.
type spares[T any] []*T

// take returns a record as it was kept, or a new one.
func (s *spares[T]) take() *T {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	record := (*s)[last]
	(*s)[last] = nil
	*s = (*s)[:last]
	return record
}

// keep saves a record for take, unless limit of them are waiting already.
func (s *spares[T]) keep(record *T, limit int) {
	if len(*s) < limit {
		*s = append(*s, record)
	}
}
