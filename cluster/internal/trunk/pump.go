package trunk

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/facet/facet/internal/queue"
)

const (
	// hold is how long a message waits for others to share its batch, unless Flush comes first.
	hold = 4 * time.Millisecond
	// A gateway that is hearing from rooms sends when their next message wakes it, once it has held a
	// message for shortHold. It waits for that until longHold.
	shortHold, longHold = 3 * time.Millisecond, 8 * time.Millisecond
	// sweepEvery is how often credit is reported and deadlines are checked.
	sweepEvery = 50 * time.Millisecond
)

// A pump is the goroutine that publishes an Endpoint's batches, so that no sender waits on the bus.
type pump struct {
	urgent queue.Signal
	timer  *time.Timer
	cancel context.CancelFunc
	done   chan struct{}
	packed []byte // scratch memory of the goroutine's

	mu       sync.Mutex
	due      []*trunk
	dueSince time.Time
	heard    time.Time // when a message last came, at a gateway
}

func (p *pump) start(e *Endpoint) {
	ctx, cancel := context.WithCancel(context.Background())
	p.urgent = queue.NewSignal()
	p.timer = time.NewTimer(hold)
	p.cancel = cancel
	p.done = make(chan struct{})
	go p.run(ctx, e)
}

func (p *pump) stop() {
	p.cancel()
	<-p.done
}

// add has t flushed after a hold.
func (p *pump) add(t *trunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.due = append(p.due, t)
	if len(p.due) > 1 {
		return
	}
	p.dueSince = time.Now()
	if p.dueSince.Sub(p.heard) < hold {
		p.timer.Reset(longHold)
	} else {
		p.timer.Reset(hold)
	}
}

// hear notes that a message has come, and flushes the trunks that have waited for shortHold. Waking a
// process costs more than a small message does. A room's tick has just woken its server, the bus and all
// of its gateways, so what those send at this moment shares the wake-ups.
func (p *pump) hear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.heard = time.Now()
	if len(p.due) > 0 && p.heard.Sub(p.dueSince) >= shortHold {
		p.urgent.Notify()
	}
}

// rush has trunks flushed at once, whether or not they are due already.
func (p *pump) rush(trunks ...*trunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.due = append(p.due, trunks...)
	p.urgent.Notify()
}

// take returns the trunks that are due, and keeps spare for the next.
func (p *pump) take(spare []*trunk) (due []*trunk) {
	clear(spare)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	due = p.due
	p.due = spare[:0]
	return due
}

func (p *pump) run(ctx context.Context, e *Endpoint) {
	defer close(p.done)
	sweeps := time.NewTicker(sweepEvery)
	defer sweeps.Stop()
	var due, all []*trunk
	var msg []byte
	for {
		select {
		case <-ctx.Done():
			return
		case <-sweeps.C:
			all = e.appendAll(all[:0])
			for _, t := range all {
				if err := t.sweep(); err != nil {
					e.sendEnding(err, t.peer, t.id, t.lease)
				}
			}
			clear(all)
			continue
		case <-p.timer.C:
		case <-p.urgent:
		}
		due = p.take(due)
		slices.SortStableFunc(due, func(a, b *trunk) int { return cmp.Compare(a.peer, b.peer) })
		for rest := due; len(rest) > 0; {
			msg, rest = e.send(msg[:0], rest)
		}
	}
}

// send publishes one message, with the batches of as many of the first trunks as share a peer and
// fit. Small rooms would otherwise cost the bus a message for each player. It returns the others.
func (e *Endpoint) send(msg []byte, due []*trunk) (_ []byte, rest []*trunk) {
	peer := due[0].peer
	n := 0
	last := 0
	for ; n < len(due) && due[n].peer == peer && len(msg) < fullBatch; n++ {
		if e.disowns(due[n].lease) { // a process that has just been woken has yet to call Disown
			due[n].cut(ErrDisowned)
			continue
		}
		start := len(msg)
		if msg = due[n].nextBatch(msg); start > 0 && len(msg) > start {
			seal(msg[last:start])
			last = start
		}
	}
	if len(msg) > 0 && e.publish(peer, msg) != nil {
		for _, t := range due[:n] {
			t.cut(ErrBroken)
		}
	}
	return msg, due[n:]
}
