package queue

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
)

// MaxUnaccepted is how many connections may wait for Accept.
const MaxUnaccepted = 1024

// ErrBusy is Offer's error while MaxUnaccepted connections are waiting.
var ErrBusy = errors.New("too many connections are waiting to be accepted")

// An Acceptor hands a listener's new connections to Accept, and remembers the
// live ones so that the listener can close them. It is safe for concurrent use.
type Acceptor[C comparable] struct {
	mu      sync.Mutex
	waiting chan C
	live    map[C]struct{} // nil once closed
}

// NewAcceptor returns an open Acceptor.
func NewAcceptor[C comparable]() *Acceptor[C] {
	return &Acceptor[C]{waiting: make(chan C, MaxUnaccepted), live: map[C]struct{}{}}
}

// Offer queues c without blocking, or returns ErrBusy or net.ErrClosed.
func (a *Acceptor[C]) Offer(c C) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.live == nil {
		return net.ErrClosed
	}
	select {
	case a.waiting <- c:
		a.live[c] = struct{}{}
		return nil
	default:
		return ErrBusy
	}
}

// Forget records that c has ended. If c is waiting, Accept still returns it,
// since it may hold messages.
func (a *Acceptor[C]) Forget(c C) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.live, c)
}

// Accept returns the next connection, or net.ErrClosed. It consults ctx only if
// it has to wait.
func (a *Acceptor[C]) Accept(ctx context.Context) (C, error) {
	var c C
	var open bool
	select {
	case c, open = <-a.waiting:
	default:
		select {
		case c, open = <-a.waiting:
		case <-ctx.Done():
			return c, ctx.Err()
		}
	}
	if !open {
		return c, net.ErrClosed
	}
	return c, nil
}

// Close ends Offer and Accept. The first call returns the live connections,
// accepted or not.
func (a *Acceptor[C]) Close() []C {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.live == nil {
		return nil
	}
	close(a.waiting)
	for len(a.waiting) > 0 {
		<-a.waiting
	}
	live := slices.Collect(maps.Keys(a.live))
	a.live = nil
	return live
}
