package transport

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// failoverStagger is how long an address has to itself. A dead UDP port gives no sign.
const failoverStagger = 250 * time.Millisecond

// Failover returns a Dialer whose address is several of dial's, with commas between, any of which
// will do. It tries them in random order, and starts the next when one fails or has not answered in
// 250 ms. It returns the first connection and closes any later one, or else an error that wraps
// each address's. All get the same fingerprint.
func Failover(dial Dialer) Dialer {
	return func(ctx context.Context, list, fingerprint string) (Conn, error) {
		addrs := strings.Split(list, ",")
		if len(addrs) == 1 {
			return dial(ctx, list, fingerprint)
		}
		for i := range addrs {
			if addrs[i] = strings.TrimSpace(addrs[i]); addrs[i] == "" {
				return nil, fmt.Errorf("transport: the list %q has an empty address", list)
			}
		}
		rand.Shuffle(len(addrs), func(i, j int) { addrs[i], addrs[j] = addrs[j], addrs[i] })

		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// won has no buffer, so that a connection is either returned or closed.
		won, lost := make(chan Conn), make(chan error, len(addrs))
		try := func(addr string) {
			conn, err := dial(ctx, addr, fingerprint)
			if err == nil {
				select {
				case won <- conn:
					return
				case <-ctx.Done():
					_, err = conn.Close(0, ""), ctx.Err()
				}
			}
			lost <- fmt.Errorf("%s: %w", addr, err)
		}
		var causes []error
		for started := 0; len(causes) < len(addrs); {
			var next <-chan time.Time
			if started < len(addrs) {
				go try(addrs[started])
				started, next = started+1, time.After(failoverStagger)
			}
			select {
			case conn := <-won:
				return conn, nil
			case err := <-lost:
				causes = append(causes, err)
			case <-next:
			}
		}
		return nil, errors.Join(causes...)
	}
}
