package transport_test

import (
	"context"
	"testing"
	"time"

	"github.com/facet/facet/transport"
	"github.com/facet/facet/transport/transporttest"
)

func TestLoopbackConforms(t *testing.T) {
	transporttest.Run(t, transporttest.Config{
		Virtual: true,
		Listen: func(_ *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
			ln := transport.NewLoopback(limits)
			return ln, ln.Dial
		},
	})
}

// conditioned wraps what was dialled or accepted.
func conditioned(c transport.Conn, err error, cond transport.Conditions) (transport.Conn, error) {
	if err != nil {
		return nil, err
	}
	return transport.Condition(c, cond, 1)
}

type conditionedLoopback struct {
	*transport.Loopback
	dialling, listening transport.Conditions
}

func (l conditionedLoopback) Accept(ctx context.Context) (transport.Conn, error) {
	c, err := l.Loopback.Accept(ctx)
	return conditioned(c, err, l.listening)
}

func (l conditionedLoopback) Dial(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
	c, err := l.Loopback.Dial(ctx, addr, fingerprint)
	return conditioned(c, err, l.dialling)
}

func TestConditionerConforms(t *testing.T) {
	for name, cond := range map[string]transport.Conditions{
		"Perfect": {},
		"Slow":    {Latency: 40 * time.Millisecond},
		"Bad": {
			Latency: 40 * time.Millisecond, Jitter: 20 * time.Millisecond,
			Loss: 0.2, Duplicate: 0.1, Reorder: 0.1, Bandwidth: 1 << 20,
		},
	} {
		run := func(t *testing.T, dialling, listening transport.Conditions) {
			transporttest.Run(t, transporttest.Config{
				Virtual: true,
				Lossy:   cond.Loss > 0,
				Listen: func(_ *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer) {
					ln := conditionedLoopback{transport.NewLoopback(limits), dialling, listening}
					return ln, ln.Dial
				},
			})
		}
		t.Run(name+"AtDialler", func(t *testing.T) { run(t, cond, transport.Conditions{}) })
		t.Run(name+"AtListener", func(t *testing.T) { run(t, transport.Conditions{}, cond) })
	}
}
