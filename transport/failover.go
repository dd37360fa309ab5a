package transport

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/facet/facet/internal/carrier/dialrace"
)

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
		return dialrace.First(ctx, addrs,
			func(ctx context.Context, addr string) (Conn, error) { return dial(ctx, addr, fingerprint) },
			func(late Conn) { _ = late.Close(0, "") })
	}
}
