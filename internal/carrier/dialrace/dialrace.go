// Package dialrace dials several addresses, any of which will do, as in RFC 8305.
package dialrace

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// HeadStart is how long an address has to itself. A dead UDP port gives no sign.
const HeadStart = 250 * time.Millisecond

// First dials one or more addresses in order, and starts the next when one fails or has had its
// HeadStart. It returns the first connection and discards any later one, or else, once every dial
// has ended, an error that wraps each address's.
func First[A, C any](ctx context.Context, addrs []A, dial func(context.Context, A) (C, error), discard func(C)) (conn C, err error) {
	if len(addrs) == 1 {
		return dial(ctx, addrs[0])
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// won has no buffer, so that a connection is either returned or discarded.
	won, lost := make(chan C), make(chan error, len(addrs))
	try := func(addr A) {
		conn, err := dial(ctx, addr)
		if err == nil {
			select {
			case won <- conn:
				return
			case <-ctx.Done():
				discard(conn)
				err = ctx.Err()
			}
		}
		lost <- fmt.Errorf("%v: %w", addr, err)
	}
	var causes []error
	for started := 0; len(causes) < len(addrs); {
		var next <-chan time.Time
		if started < len(addrs) {
			go try(addrs[started])
			started++
			next = time.After(HeadStart)
		}
		select {
		case conn = <-won:
			return conn, nil
		case err := <-lost:
			causes = append(causes, err)
		case <-next:
		}
	}
	return conn, errors.Join(causes...)
}
