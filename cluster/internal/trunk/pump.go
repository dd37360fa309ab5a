package trunk

import (
	"context"
	"sync"
	"time"

	"github.com/facet/facet/internal/queue"
)

const (
	// hold is how long a message waits for others to share its batch, unless Flush comes first.
	hold = 4 * time.Millisecond
	// sweepEvery is how often credit is reported and deadlines are checked.
	sweepEvery = 50 * time.Millisecond
)

// A pump is the goroutine that publishes an Endpoint's batches, so that no sender waits on the bus.
type pump struct {
	urgent queue.Signal
	timer  *time.Timer
	cancel context.CancelFunc
	done   chan struct{}

	mu  sync.Mutex
	due []*trunk
}

func (p *pump) start(e *Endpoint) {
	ctx, cancel := context.WithCancel(context.Background())
	p.urgent, p.timer, p.cancel, p.done = queue.NewSignal(), time.NewTimer(hold), cancel, make(chan struct{})
	go p.run(ctx, e)
}

func (p *pump) stop() {
	p.cancel()
	<-p.done
}

// add has t flushed within hold.
func (p *pump) add(t *trunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.due = append(p.due, t); len(p.due) == 1 {
		p.timer.Reset(hold)
	}
}

// take returns the trunks that are due, and keeps spare for the next.
func (p *pump) take(spare []*trunk) (due []*trunk) {
	clear(spare)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	due, p.due = p.due, spare[:0]
	return due
}

func (p *pump) run(ctx context.Context, e *Endpoint) {
	defer close(p.done)
	sweeps := time.NewTicker(sweepEvery)
	defer sweeps.Stop()
	var due, all []*trunk
	var batch []byte
	for {
		select {
		case <-ctx.Done():
			return
		case <-sweeps.C:
			all = e.appendAll(all[:0])
			for _, t := range all {
				if err := t.sweep(); err != nil {
					e.pronounce(err, t.peer, t.id, t.lease)
				}
			}
			clear(all)
			continue
		case <-p.timer.C:
		case <-p.urgent:
		}
		due = p.take(due)
		for _, t := range due {
			if e.disowns(t.lease) { // a process that has just been woken has yet to call Disown
				t.cut(ErrDisowned)
			} else if batch = t.nextBatch(batch[:0]); len(batch) > 0 && e.publish(t.peer, batch) != nil {
				t.cut(ErrBroken)
			}
		}
	}
}
