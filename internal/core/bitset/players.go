package bitset

import "slices"

// Players is a set of player slots: those listed or, if it is open, all but those. An open set
// already holds the players who join later, so a join changes no filter that does not name the
// joiner.
type Players struct {
	Listed Sparse
	Open   bool
}

// Has reports whether slot is a member.
func (p Players) Has(slot uint32) bool { return p.Listed.Has(slot) != p.Open }

// Empty reports whether there are no members.
func (p Players) Empty() bool { return !p.Open && len(p.Listed) == 0 }

// Equal compares by content.
func (p Players) Equal(q Players) bool { return p.Open == q.Open && slices.Equal(p.Listed, q.Listed) }

// Not returns the complement, which shares p's memory.
func (p Players) Not() Players { return Players{p.Listed, !p.Open} }

// Copy makes p equal to q, in p's own memory.
func (p *Players) Copy(q Players) {
	if len(q.Listed) > 1 {
		p.Listed = Roomy(p.Listed)
	}
	p.Listed = append(p.Listed[:0], q.Listed...)
	p.Open = q.Open
}

// Arena holds the results of set operations until it is reset.
type Arena struct{ words Sparse }

// Reset makes the arena's memory free for new results.
func (a *Arena) Reset() { a.words = a.words[:0] }

// Used returns how many words the results since Reset take in the arena's newest block.
func (a *Arena) Used() int { return len(a.words) }

// Room returns how many words the arena's newest block holds.
func (a *Arena) Room() int { return cap(a.words) }

// reserve makes room for n more words. It copies nothing, since earlier results keep the block that they are in.
func (a *Arena) reserve(n int) {
	if cap(a.words)-len(a.words) < n {
		a.words = make(Sparse, 0, 2*max(cap(a.words), n))
	}
}

// And returns the intersection. It may share the memory of an operand.
func (a *Arena) And(p, q Players) Players {
	var keep Regions
	switch {
	case len(p.Listed) == 0 && p.Open, q.Empty():
		return q
	case len(q.Listed) == 0 && q.Open, p.Empty():
		return p
	case p.Open && q.Open:
		keep = Union
	case p.Open:
		keep = OnlySecond
	case q.Open:
		keep = OnlyFirst
	default:
		keep = Both
	}
	a.reserve(len(p.Listed) + len(q.Listed))
	start := len(a.words)
	a.words = Merge(a.words, p.Listed, q.Listed, keep)
	return Players{slices.Clip(a.words[start:]), p.Open && q.Open}
}

// Or returns the union.
func (a *Arena) Or(p, q Players) Players { return a.And(p.Not(), q.Not()).Not() }

// Minus returns the members of p that q does not have.
func (a *Arena) Minus(p, q Players) Players { return a.And(p, q.Not()) }
