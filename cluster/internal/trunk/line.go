package trunk

// A line is a queue of lanes, each in it at most once. It is threaded through them because it fills
// and empties every tick, and a queue.Ring of that length would be allocated anew each time.
type line struct{ first, last *Lane }

// place is a Lane's position in its trunk's line.
type place struct {
	inLine bool
	next   *Lane
}

func (q *line) isEmpty() bool { return q.first == nil }

func (q *line) join(l *Lane) {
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

func (q *line) pop() *Lane {
	l := q.first
	q.first = l.next
	l.place = place{}
	if q.isEmpty() {
		q.last = nil
	}
	return l
}
