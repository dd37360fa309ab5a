package framed

import (
	"sync"

	"github.com/facet/facet/internal/queue"
)

// chunkSize is the most that one write to the carrier holds.
const chunkSize = 16 << 10

// A chunk is a run of the outgoing stream. Frames start and end anywhere in it.
type chunk struct {
	data []byte
	cost int // its share of backlog.queued
}

// All connections share chunks, so an idle one holds none.
var chunks = sync.Pool{New: func() any { return &chunk{data: make([]byte, 0, chunkSize)} }}

// A backlog holds framed messages until the carrier has taken them. Small ones
// share a chunk, and so a write; a large one gives its memory back as it goes.
type backlog struct {
	chunks queue.Ring[*chunk]
	// queued counts the bytes of messages without their headers, and one for an
	// empty message. It includes chunks that were popped and are not yet done.
	queued int
	// sent counts, in the same way, the bytes that the carrier has taken.
	sent uint64
}

func (b *backlog) pushMessage(msg []byte) {
	var header [maxHeader]byte
	b.push(appendHeader(header[:0], len(msg)), len(msg) == 0)
	b.push(msg, true)
}

func (b *backlog) push(p []byte, counted bool) {
	for len(p) > 0 {
		if b.chunks.Len() == 0 || len((*b.chunks.Back()).data) == chunkSize {
			b.chunks.Push(chunks.Get().(*chunk))
		}
		last := *b.chunks.Back()
		n := min(len(p), chunkSize-len(last.data))
		last.data = append(last.data, p[:n]...)
		p = p[n:]
		if counted {
			last.cost += n
			b.queued += n
		}
	}
}

// pop returns the oldest chunk, or nil. The caller writes it and calls done,
// or drop if the write failed.
func (b *backlog) pop() *chunk {
	if b.chunks.Len() == 0 {
		return nil
	}
	return b.chunks.Pop()
}

// done frees a chunk that the carrier has taken.
func (b *backlog) done(c *chunk) {
	b.sent += uint64(c.cost)
	b.drop(c)
}

// drop frees a chunk, written or not.
func (b *backlog) drop(c *chunk) {
	b.queued -= c.cost
	c.data = c.data[:0]
	c.cost = 0
	chunks.Put(c)
}

func (b *backlog) clear() {
	for b.chunks.Len() > 0 {
		b.drop(b.pop())
	}
}
