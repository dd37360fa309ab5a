package server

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
	fulls       bool
}

func trim[S ~[]T, T any](s *S, peak int) {
	if cap(*s) > max(trimFloor, 4*peak) {
		*s = nil
	}
}

// trimScratch runs before a collect's work, when no scratch memory is in use.
func (s *Server) trimScratch() {
	p, o, b := &s.peaks, &s.outbox, &s.batch
	p.rows = max(p.rows, len(b.rows), len(b.groups), len(o.routes), len(s.entities.rows))
	p.bytes = max(p.bytes, len(o.wide)+len(o.narrow))
	s.entities.rows = s.entities.rows[:0]
	if p.collects++; p.collects < trimEvery {
		return
	}
	for _, buf := range [...]*[]byte{&o.wide, &o.narrow, &o.frame, &o.apart, &s.coder.value, &b.values} {
		trim(buf, p.bytes)
	}
	c := &s.coder
	for _, rows := range [...]*[]uint32{&b.rows, &s.entities.rows, &s.entities.line, &c.rows, &c.kept, &c.deltas, &c.numbers} {
		trim(rows, max(p.rows, p.bytes/4))
	}
	if cap(b.groups) > max(trimFloor, 4*p.rows) {
		b.groups, b.buckets, b.transitions = nil, nil, nil
	}
	trim(&b.entries, p.rows)
	trim(&b.unpin, p.rows)
	trim(&o.routes, p.rows)
	if !p.fulls {
		s.fulls.expire()
		s.fulls.spare = nil
	}
	*p = peaks{}
}
