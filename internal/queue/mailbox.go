package queue

import (
	"sync"
	"time"
)

const (
	// MaxMailbox is deep enough for one tick's burst of datagrams.
	MaxMailbox = 256
	// MaxDatagramAge stops that depth from becoming delay on a slow connection.
	MaxDatagramAge = 500 * time.Millisecond
	// datagramRoom fits any datagram, so that a pooled one never grows.
	datagramRoom = 1280
)

// A Datagram is a copy of a message in a Mailbox.
type Datagram struct {
	Data   []byte
	posted time.Time
}

var datagrams = sync.Pool{New: func() any { return &Datagram{Data: make([]byte, 0, datagramRoom)} }}

// Release gives d up for reuse.
func (d *Datagram) Release() { datagrams.Put(d) }

// A Mailbox holds datagrams until a carrier takes them. When it is full, the oldest is dropped. It is not safe for
// concurrent use, so its owner must lock it.
type Mailbox struct {
	waiting Ring[*Datagram]
	// Shed counts those that were dropped.
	Shed uint64
}

// Len returns the number of datagrams waiting.
func (m *Mailbox) Len() int { return m.waiting.Len() }

// Push adds a copy of msg.
func (m *Mailbox) Push(msg []byte) {
	if m.waiting.Len() == MaxMailbox {
		m.waiting.Pop().Release()
		m.Shed++
	}
	d := datagrams.Get().(*Datagram)
	d.Data = append(d.Data[:0], msg...)
	d.posted = time.Now()
	m.waiting.Push(d)
}

// Pop returns the oldest datagram still worth sending, or nil. The caller releases it.
func (m *Mailbox) Pop() *Datagram {
	for m.waiting.Len() > 0 {
		d := m.waiting.Pop()
		if time.Since(d.posted) <= MaxDatagramAge {
			return d
		}
		d.Release()
		m.Shed++
	}
	return nil
}

// Clear drops what is waiting.
func (m *Mailbox) Clear() { m.waiting = Ring[*Datagram]{} }
