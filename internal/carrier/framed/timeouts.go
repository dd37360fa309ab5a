package framed

import (
	"cmp"
	"time"
)

const (
	defaultIdleTimeout      = 15 * time.Second
	defaultHandshakeTimeout = 10 * time.Second

	// KeepAlives is how many are sent in an idle timeout, so that some may be lost.
	KeepAlives = 3
)

// IdleTimeout returns d, or every carrier's default if d is not positive.
func IdleTimeout(d time.Duration) time.Duration { return cmp.Or(max(d, 0), defaultIdleTimeout) }

// HandshakeTimeout returns d, or every carrier's default if d is not positive.
func HandshakeTimeout(d time.Duration) time.Duration {
	return cmp.Or(max(d, 0), defaultHandshakeTimeout)
}
