// Package netlab steps Nets from one goroutine, on virtual time, over loopback connections that a test
// can cut or spoil. Facet's own tests build their fixtures on it.
//
// Package facettest does a like job for games. It fails a test at any fault and hides the
// connections, so it cannot serve tests that are about faults.
package netlab

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/transport"
)

// Lab is some Nets and the listeners that they can dial. Use it inside synctest.Test, which also fails
// a test that leaks a goroutine.
type Lab struct {
	*testing.T
	nodes []*Node

	mu        sync.Mutex                     // dials run on goroutines of their own
	listeners map[string]*transport.Loopback // by address
}

// New returns an empty Lab, which the test must close.
func New(t *testing.T) *Lab {
	return &Lab{T: t, listeners: map[string]*transport.Loopback{}}
}

// Close closes every Net, and waits out any Accept callback that ignores its context.
func (l *Lab) Close() {
	for _, n := range l.nodes {
		n.Close()
	}
	time.Sleep(time.Minute)
}

// NewListener returns a new listener, which from now on gets the dials to addr.
func (l *Lab) NewListener(addr string, limits transport.Limits) *transport.Loopback {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners[addr] = transport.NewLoopback(limits)
	return l.listeners[addr]
}

// Listener returns the listener that gets the dials to addr, or nil.
func (l *Lab) Listener(addr string) *transport.Loopback {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.listeners[addr]
}

// Add has the Lab step net, and close it at the end. Period is the time between its turns in StepNext.
func (l *Lab) Add(net *facet.Net, period time.Duration) *Node {
	n := &Node{Net: net, Due: time.Now(), Period: period, Pace: 1, Seed: 1, lab: l}
	l.nodes = append(l.nodes, n)
	return n
}

// StepAll lets dt pass, and then updates every Net, in the order in which they were added.
func (l *Lab) StepAll(dt time.Duration) {
	time.Sleep(dt)
	for _, n := range l.nodes {
		l.update(n, dt)
	}
	synctest.Wait()
}

// StepNext waits for the Net that is due first, updates it alone, and returns it. It is for Nets that
// run at different rates.
func (l *Lab) StepNext() *Node {
	first := l.nodes[0]
	for _, n := range l.nodes {
		if n.Due.Before(first.Due) {
			first = n
		}
	}
	time.Sleep(time.Until(first.Due))
	first.Due = first.Due.Add(first.Period)
	l.update(first, first.Period)
	synctest.Wait()
	return first
}

func (l *Lab) update(n *Node, dt time.Duration) {
	synctest.Wait() // for the goroutines that dial, accept and delay
	if n.Frozen {
		return
	}
	err := n.Update(time.Duration(float64(dt) * n.Pace))
	if !errors.Is(err, facet.ErrClosed) {
		require.NoError(l, err)
	}
}

// Until calls step until done reports true, and returns how long that took. It ends the test if that
// is longer than limit.
func (l *Lab) Until(limit time.Duration, step func(), done func() bool) time.Duration {
	l.Helper()
	start := time.Now()
	for !done() {
		require.Less(l, time.Since(start), limit, "it never happened")
		step()
	}
	return time.Since(start)
}
