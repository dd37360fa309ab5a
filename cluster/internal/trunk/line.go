package trunk

// A line is a queue of links, each in it at most once. It is threaded through them because it fills
// and empties every tick, and a queue.Ring of that length would be allocated anew each time.
type line struct{ first, last *Link }

// place is a Link's in its trunk's line.
type place struct {
	inLine bool
	next   *Link
}

func (q *line) isEmpty() bool { return q.first == nil }

func (q *line) join(l *Link) {
	if l.inLine {
		return
	}
	l.inLine = true
	if q.isEmpty() {
		q.first = l
	} else {
		q.last.next = l
	}
	q.last = l
}

func (q *line) pop() *Link {
	l := q.first
	q.first = l.next
	l.place = (place{})
	if q.isEmpty() {
		q.last = nil
	}
	return l
}
