package store

import "github.com/facet/facet/internal/core/bitset"

// walk searches a relation in one direction, a pair at a time.
type walk struct {
	side    int
	goal    Entity
	pending []uint32
	seen    bitset.Marks
	visited []uint32
}

// reaches reports whether pairs lead from one entity to the other. It searches from both ends in
// turn and stops when either runs out, so a long chain costs little in whatever order it is built.
func (l *PairRows) reaches(from, to Entity) bool {
	if from == to {
		return true
	}
	l.up.start(l, bySource, from, to)
	l.down.start(l, byTarget, to, from)
	for len(l.up.pending) > 0 && len(l.down.pending) > 0 {
		if l.up.step(l) || l.down.step(l) {
			return true
		}
	}
	return false
}

func (k *walk) start(l *PairRows, side int, from, goal Entity) {
	for _, index := range k.visited {
		k.seen.Remove(index)
	}
	k.side = side
	k.goal = goal
	k.pending = k.pending[:0]
	k.visited = k.visited[:0]
	k.push(l.lists[side].Get(from.Index()).first)
}

func (k *walk) push(row uint32) {
	if row != NoPair {
		k.pending = append(k.pending, row)
	}
}

// step follows one pair, and reports whether it led to the goal.
func (k *walk) step(l *PairRows) bool {
	row := k.pending[len(k.pending)-1]
	k.pending = k.pending[:len(k.pending)-1]
	k.push(l.nodes[row].next[k.side])
	next := l.ends[row][1-k.side]
	if !l.rows.Has(row) || k.seen.Has(next.Index()) {
		return false
	}
	k.seen.Add(next.Index())
	k.visited = append(k.visited, next.Index())
	k.push(l.lists[k.side].Get(next.Index()).first)
	return next == k.goal
}
