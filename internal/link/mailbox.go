package link

import (
	"sync"
	"time"

	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
)

const (
	// maxMailbox is deep enough for one tick's burst of datagrams.
	maxMailbox = 256
	// maxDatagramAge stops that depth from becoming delay on a slow link.
	maxDatagramAge = 500 * time.Millisecond
)

type datagram struct {
	data   []byte
	posted time.Time
}

var datagrams = sync.Pool{New: func() any { return &datagram{data: make([]byte, 0, transport.MaxDatagram)} }}

func (d *datagram) release() { datagrams.Put(d) }

// A mailbox holds datagrams until the carrier takes them. The newest win.
type mailbox struct {
	waiting queue.Ring[*datagram]
	shed    uint64
}

func (m *mailbox) push(msg []byte) {
	if m.waiting.Len() == maxMailbox {
		m.waiting.Pop().release()
		m.shed++
	}
	d := datagrams.Get().(*datagram)
	d.data, d.posted = append(d.data[:0], msg...), time.Now()
	m.waiting.Push(d)
}

// pop returns the oldest datagram still worth sending, or nil. The caller
// releases it.
func (m *mailbox) pop() *datagram {
	for m.waiting.Len() > 0 {
		d := m.waiting.Pop()
		if time.Since(d.posted) <= maxDatagramAge {
			return d
		}
		d.release()
		m.shed++
	}
	return nil
}

func (m *mailbox) clear() { m.waiting = queue.Ring[*datagram]{} }
