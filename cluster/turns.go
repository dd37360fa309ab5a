package cluster

import (
	"context"
	"fmt"
	"sync"
)

// turns is a lock for each pool, which exists only while it is held or awaited.
type turns struct {
	mu    sync.Mutex
	pools map[string]*turn
}

type turn struct {
	held    chan struct{}
	callers int
}

// take waits for the pool's turn, which lasts until the caller calls end.
func (ts *turns) take(ctx context.Context, pool string) (end func(), err error) {
	t := ts.count(pool, +1)
	select {
	case t.held <- struct{}{}:
		return func() {
			<-t.held
			ts.count(pool, -1)
		}, nil
	case <-ctx.Done():
		ts.count(pool, -1)
		return nil, fmt.Errorf("%w: waiting for another room of pool %q to open: %w", ErrUnavailable, pool, ctx.Err())
	}
}

func (ts *turns) count(pool string, callers int) *turn {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t := ts.pools[pool]
	if t == nil {
		t = &turn{held: make(chan struct{}, 1)}
		ts.pools[pool] = t
	}
	t.callers += callers
	if t.callers == 0 {
		delete(ts.pools, pool)
	}
	return t
}
