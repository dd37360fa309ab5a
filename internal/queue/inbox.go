package queue

import (
	"context"
	"sync"
)

// An Inbox holds what a connection has received until the application takes it,
// in order of arrival. It bounds datagrams by shedding the oldest. Reliable
// messages cannot be shed, so the producer bounds those, by Held and Taken.
// It is safe for concurrent use.
type Inbox struct {
	maxDatagrams int
	ready        Signal
	taken        Signal

	mu        sync.Mutex
	reliable  Ring[arrival]
	datagrams Ring[arrival]
	bytes     int // of reliable messages
	arrivals  uint64
	err       error
}

type arrival struct {
	data  []byte
	order uint64
}

// NewInbox returns an empty Inbox that holds up to maxDatagrams datagrams.
func NewInbox(maxDatagrams int) *Inbox {
	return &Inbox{maxDatagrams: maxDatagrams, ready: NewSignal(), taken: NewSignal()}
}

// Put takes ownership of data. It never blocks, and does nothing after End.
func (b *Inbox) Put(data []byte, datagram bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return
	}
	b.arrivals++
	if datagram {
		if b.datagrams.Len() == b.maxDatagrams {
			b.datagrams.Pop()
		}
		b.datagrams.Push(arrival{data, b.arrivals})
	} else {
		b.reliable.Push(arrival{data, b.arrivals})
		b.bytes += len(data)
	}
	b.ready.Notify()
}

// Held returns the number and total size of the reliable messages waiting.
func (b *Inbox) Held() (messages, bytes int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.reliable.Len(), b.bytes
}

// Taken wakes one producer when Held may have fallen.
func (b *Inbox) Taken() <-chan struct{} { return b.taken }

// End makes Take return err once the Inbox is empty. The first error stays.
func (b *Inbox) End(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil {
		b.err = err
	}
	b.ready.Notify()
}

// Discard is like End, and also drops what is waiting.
func (b *Inbox) Discard(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil {
		b.err = err
	}
	b.reliable = Ring[arrival]{}
	b.datagrams = Ring[arrival]{}
	b.bytes = 0
	b.ready.Notify()
	b.taken.Notify()
}

// Take returns the oldest message. It consults ctx only if it has to wait.
func (b *Inbox) Take(ctx context.Context) (data []byte, datagram bool, err error) {
	for {
		b.mu.Lock()
		if b.len() > 0 || b.err != nil {
			data, datagram, err = b.next()
			if b.len() > 0 || b.err != nil {
				b.ready.Notify() // wake-ups merge, and others may be waiting
			}
			b.mu.Unlock()
			return data, datagram, err
		}
		b.mu.Unlock()
		select {
		case <-b.ready:
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
}

func (b *Inbox) len() int { return b.reliable.Len() + b.datagrams.Len() }

func (b *Inbox) next() (data []byte, datagram bool, err error) {
	switch {
	case b.len() == 0:
		return nil, false, b.err
	case b.reliable.Len() == 0,
		b.datagrams.Len() > 0 && b.datagrams.Front().order < b.reliable.Front().order:
		return b.datagrams.Pop().data, true, nil
	}
	data = b.reliable.Pop().data
	b.bytes -= len(data)
	b.taken.Notify()
	return data, false, nil
}
