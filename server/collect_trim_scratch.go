package server

import "github.com/facet/facet/internal/core/bitset"

// A first collect, or a large join, takes far more scratch memory than the ticks after it. Every
// trimEvery collects, a buffer over trimFloor elements is let go if none of them used a quarter of it.
const (
	trimEvery = 8
	trimFloor = 4 << 10
)

// peaks holds the most that recent collects used.
type peaks struct {
	collects    int
	rows, bytes int
	words       int // of sets of players
}

func trim[S ~[]T, T any](s *S, peak int) {
	if cap(*s) > max(trimFloor, 4*peak) {
		*s = nil
	}
}

// trimScratch runs before a collect's work, when no scratch memory is in use.
func (s *Server) trimScratch() {
	p := &s.peaks
	b := &s.comparer.batch
	p.rows = max(p.rows, len(b.rows), len(b.groups), len(s.outbox.routes), len(s.binder.family))
	p.bytes = max(p.bytes, len(s.outbox.wide)+len(s.outbox.narrow))
	p.words = max(p.words, b.sets.Used())
	s.binder.family = s.binder.family[:0]
	p.collects++
	if p.collects < trimEvery {
		return
	}
	s.binder.trim(p)
	s.comparer.trim(p)
	s.encoder.trim(p)
	s.fulls.trim(p)
	s.outbox.trim(p)
	p.trimRows(&s.catchUp.rows, &s.datagrams.rows, &s.sight.rows, &s.sight.encoded)
	*p = peaks{}
}

func (p *peaks) trimRows(lists ...*[]uint32) {
	for _, rows := range lists {
		trim(rows, max(p.rows, p.bytes/4))
	}
}

func (bn *binder) trim(p *peaks) {
	trim(&bn.value, p.bytes)
	p.trimRows(&bn.family, &bn.line)
}

func (cm *comparer) trim(p *peaks) {
	b := &cm.batch
	p.trimRows(&b.rows, &cm.rows, &cm.numbers, &cm.visited)
	trim(&b.values, p.bytes)
	trim(&b.entries, p.rows)
	trim(&b.unpin, p.rows)
	oversized := b.sets.Room() > max(trimFloor, 4*p.words)
	if oversized {
		b.sets = bitset.Arena{}
	}
	if oversized || cap(b.groups) > max(trimFloor, 4*p.rows) { // old groups point into the arena
		b.groups = nil
		b.buckets = nil
		b.transitions = nil
	}
}

func (en *encoder) trim(p *peaks) { p.trimRows(&en.ends, &en.whole, &en.deltas) }

func (f *fulls) trim(p *peaks) {
	p.trimRows(&f.rows)
	if !f.used {
		f.expire()
		f.spare = nil
	}
	f.used = false
}

func (o *outbox) trim(p *peaks) {
	for _, buf := range [...]*[]byte{&o.wide, &o.narrow, &o.frame, &o.apart} {
		trim(buf, p.bytes)
	}
	trim(&o.routes, p.rows)
}
