package bitset

// Paged is an array that starts as all zero values and takes memory 64 rows at a time, where it
// is written. Its elements never move.
type Paged[T any] struct{ pages []*[64]T }

// Get returns the value at row.
func (p *Paged[T]) Get(row uint32) (v T) {
	if page := p.Page(row >> 6); page != nil {
		v = page[row&63]
	}
	return v
}

// Page returns rows 64*key to 64*key+63, or nil if none was written.
func (p *Paged[T]) Page(key uint32) *[64]T {
	if uint(key) < uint(len(p.pages)) {
		return p.pages[key]
	}
	return nil
}

// Make is Page for rows that are about to be written.
func (p *Paged[T]) Make(key uint32) *[64]T {
	p.At(key << 6)
	return p.pages[key]
}

// Pages bounds the keys that Page answers for.
func (p *Paged[T]) Pages() uint32 { return uint32(len(p.pages)) }

// At returns the place of the value at row.
func (p *Paged[T]) At(row uint32) *T {
	if uint(row>>6) < uint(len(p.pages)) {
		if page := p.pages[row>>6]; page != nil {
			return &page[row&63]
		}
	}
	return p.add(row)
}

func (p *Paged[T]) add(row uint32) *T {
	p.pages = Extend(p.pages, int(row>>6)+1)
	p.pages[row>>6] = new([64]T)
	return &p.pages[row>>6][row&63]
}
